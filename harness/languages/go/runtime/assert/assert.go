// Package assert has the few of testify's assertions that benchmarks use, with the same rules.
package assert

import (
	"bytes"
	"math"
	"reflect"
	"testing"
)

type Assertions struct{ t *testing.T }

func New(t *testing.T) *Assertions { return &Assertions{t} }

func (a *Assertions) Equal(expected, actual any, _ ...any) bool { return Equal(a.t, expected, actual) }
func (a *Assertions) True(value bool, _ ...any) bool            { return Equal(a.t, true, value) }
func (a *Assertions) False(value bool, _ ...any) bool           { return Equal(a.t, false, value) }
func True(t *testing.T, value bool, _ ...any) bool              { return Equal(t, true, value) }
func False(t *testing.T, value bool, _ ...any) bool             { return Equal(t, false, value) }

func Equal(t *testing.T, expected, actual any, _ ...any) bool {
	first, areBytes := expected.([]byte)
	second, _ := actual.([]byte)
	if !reflect.DeepEqual(expected, actual) && !(areBytes && first != nil && second != nil && bytes.Equal(first, second)) {
		t.Errorf("expected %#v, got %#v", expected, actual)
	}
	return true
}

func InDelta(t *testing.T, expected, actual, delta float64, _ ...any) bool {
	return True(t, math.Abs(expected-actual) <= delta)
}
