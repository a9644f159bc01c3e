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
	all, _ := io.ReadAll(os.Stdin)
	for words := strings.Fields(string(all)); len(words) > 0; {
		given := parse(&words).items
		start(mostSteps)
		fields := call(reflect.ValueOf(function), given, returnsCharacters)
		Print("@@harness-call@@{" + fields + seen() + "}")
	}
}

type undefined string

func call(function reflect.Value, given []value, returnsCharacters bool) (fields string) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case undefined:
			fields = `"undefined":` + quoted(string(fault))
		default:
			fields = `"thrown":` + quoted(fmt.Sprint("panic: ", fault))
		}
	}()
	if function.Type().NumIn() != len(given) {
		mismatch()
	}
	arguments, shown := make([]reflect.Value, len(given)), make([]string, len(given))
	for index := range given {
		arguments[index] = converted(given[index], function.Type().In(index))
	}
	var results []reflect.Value
	if function.Type().IsVariadic() {
		results = function.CallSlice(arguments)
	} else {
		results = function.Call(arguments)
	}
	for index := range given {
		shown[index] = asJSON(arguments[index], given[index].hasText(), 0)
	}
	return `"result":` + resultOf(results, returnsCharacters) + `,"arguments":[` + strings.Join(shown, ",") + "]"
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
