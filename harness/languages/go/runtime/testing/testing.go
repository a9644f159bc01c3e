// Package testing stands in for the standard one, which only `go test` can drive. Any failure ends the program.
package testing

import "fmt"

type T struct{}

func (t *T) Error(parts ...any)                 { panic("test failed: " + fmt.Sprint(parts...)) }
func (t *T) Errorf(format string, parts ...any) { t.Error(fmt.Sprintf(format, parts...)) }
func (t *T) Fatal(parts ...any)                 { t.Error(parts...) }
func (t *T) Fatalf(format string, parts ...any) { t.Errorf(format, parts...) }
func (t *T) Fail()                              { t.Error() }
func (t *T) FailNow()                           { t.Error() }
func (t *T) Helper()                            {}
func (t *T) Parallel()                          {}
func (t *T) Log(...any)                         {}
func (t *T) Logf(string, ...any)                {}
func (t *T) Run(_ string, test func(*T)) bool   { test(t); return true }
