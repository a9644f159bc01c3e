// Package harness calls a function on each input, converted to its own parameter types, and reports what it did.
package harness

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
)

var output = os.Stdout

func init() { debug.SetMaxStack(64 << 20) }

func Print(line string) { output.WriteString(line + "\n") }

// Run reads the inputs. With `returnsCharacters`, a byte or a rune in the result is a character and not a number.
func Run(function any, mostSteps int, returnsCharacters bool) {
	each(mostSteps, func(given []value) string {
		arguments, results := call(reflect.ValueOf(function), nil, given)
		shown := make([]string, len(given))
		for index := range given {
			shown[index] = asJSON(arguments[index], given[index].hasText(), 0)
		}
		return `"result":` + resultOf(results, returnsCharacters) + `,"arguments":[` + strings.Join(shown, ",") + "]"
	})
}

// RunClass takes a constructor or, for a struct that has none, a nil pointer to it.
func RunClass(constructor any, mostSteps int, methods ...any) {
	each(mostSteps, func(given []value) string {
		own, last := reflect.ValueOf(constructor), len(given)-1
		if own.Kind() == reflect.Func {
			_, results := call(own, nil, given[:last])
			resultOf(results[1:], false)
			own = results[0]
		} else {
			own = converted(value{kind: 'l', items: given[:last]}, own.Type())
		}
		if own.Kind() != reflect.Pointer {
			pointer := reflect.New(own.Type())
			pointer.Elem().Set(own)
			own = pointer
		}
		var shown []string
		for _, step := range given[last].items {
			method := methods[converted(step.items[0], reflect.TypeOf(0)).Int()]
			_, results := call(reflect.ValueOf(method), []reflect.Value{own}, step.items[1].items)
			shown = append(shown, resultOf(results, false))
		}
		return `"result":[` + strings.Join(shown, ",") + "]"
	})
}

type undefined string

func each(mostSteps int, fieldsOf func([]value) string) {
	all, _ := io.ReadAll(os.Stdin)
	for words := strings.Fields(string(all)); len(words) > 0; {
		given := parse(&words).items
		start(mostSteps)
		fields := caught(func() string { return fieldsOf(given) })
		Print("@@harness-call@@{" + fields + seen() + "}")
	}
}

func caught(fieldsOf func() string) (fields string) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case undefined:
			fields = `"undefined":` + quoted(string(fault))
		default:
			fields = `"thrown":` + quoted(fmt.Sprint("panic: ", fault))
		}
	}()
	return fieldsOf()
}

// It returns the arguments, which are those that are ready and then the given ones, and the results.
func call(function reflect.Value, ready []reflect.Value, given []value) ([]reflect.Value, []reflect.Value) {
	if function.Type().NumIn() != len(ready)+len(given) {
		mismatch()
	}
	for _, own := range given {
		ready = append(ready, converted(own, function.Type().In(len(ready))))
	}
	if function.Type().IsVariadic() {
		return ready, function.CallSlice(ready)
	}
	return ready, function.Call(ready)
}

// An error is what an exception is elsewhere, and several results are a list.
func resultOf(results []reflect.Value, characters bool) string {
	var shown []string
	for _, each := range results {
		if each.Type() != reflect.TypeOf((*error)(nil)).Elem() {
			shown = append(shown, asJSON(each, characters, 0))
		} else if !each.IsNil() {
			panic(each.Interface())
		}
	}
	switch len(shown) {
	case 0:
		return "null"
	case 1:
		return shown[0]
	}
	return "[" + strings.Join(shown, ",") + "]"
}
