package harness

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

type comparison struct {
	orders      int
	left, right float64
}

// What the probes in a source have seen during one call.
var (
	steps       = math.MaxInt
	overflowed  bool
	branches    = map[int]bool{}
	comparisons = map[int]*comparison{}
)

func start(mostSteps int) {
	steps, overflowed = mostSteps, false
	clear(branches)
	clear(comparisons)
}

func seen() string {
	var taken, met []string
	for branch := range branches {
		taken = append(taken, fmt.Sprint(branch))
	}
	for number, each := range comparisons {
		met = append(met, fmt.Sprintf("[%d,%d,%v,%v]", number, each.orders, each.left, each.right))
	}
	slices.Sort(taken)
	slices.Sort(met)
	events := map[bool]string{true: `"overflow"`}[overflowed]
	return `,"events":[` + events + `],"branches":[` + strings.Join(taken, ",") + `],"comparisons":[` + strings.Join(met, ",") + "]"
}

func Step() {
	if steps--; steps < 0 {
		panic(undefined("too many steps"))
	}
}

func Size(count int) int {
	if count > 1<<20 {
		panic(undefined("too many steps"))
	}
	return count
}

func Value[T any](own T) T {
	switch held := any(own).(type) {
	case int:
		overflowed = overflowed || held != int(int32(held)) && held != math.MaxInt && held != math.MinInt
	case int64:
		overflowed = overflowed || held > 1<<61 || held < -1<<61
	case string:
		Size(len(held))
	}
	return own
}

func Branch(number int, condition bool) bool {
	if condition {
		branches[2*number+1] = true
	} else {
		branches[2*number] = true
	}
	return condition
}

func Equal[T comparable](number int, left, right T) bool {
	note(number, left, right)
	return left == right
}

func Compare[T cmp.Ordered](number int, left T, operator string, right T) bool {
	note(number, left, right)
	return operator[0] == '<' && left < right || operator[0] == '>' && left > right || len(operator) == 2 && left == right
}

func note(number int, first, second any) {
	left, right := asNumber(reflect.ValueOf(first)), asNumber(reflect.ValueOf(second))
	distance := math.Abs(left - right)
	if math.IsNaN(distance) || math.IsInf(distance, 0) {
		return
	}
	if comparisons[number] == nil {
		comparisons[number] = &comparison{}
	}
	own := comparisons[number]
	own.orders |= 1 << (1 + cmp.Compare(left, right))
	if distance > 0 && (own.left == own.right || distance < math.Abs(own.left-own.right)) {
		own.left, own.right = left, right
	}
}

func asNumber(own reflect.Value) float64 {
	switch {
	case own.CanInt():
		return float64(own.Int())
	case own.CanUint():
		return float64(own.Uint())
	case own.CanFloat():
		return own.Float()
	}
	return math.NaN()
}
