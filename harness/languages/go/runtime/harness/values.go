package harness

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// A value's kind is the first letter of null, bool, integer, float, string, list or map.
type value struct {
	kind   byte
	number string
	text   string
	items  []value
}

func parse(words *[]string) value {
	next := func() string { word := (*words)[0]; *words = (*words)[1:]; return word }
	own := value{kind: next()[0], number: next()}
	if strings.IndexByte("slm", own.kind) >= 0 {
		for left, _ := strconv.Atoi(own.number); left > 0; left-- {
			if own.kind != 's' {
				own.items = append(own.items, parse(words))
				continue
			}
			point, _ := strconv.Atoi(next())
			own.text += string(rune(point))
			own.items = append(own.items, value{kind: 's', text: string(rune(point))})
		}
	}
	return own
}

func (v value) hasText() bool { return v.kind == 's' || len(v.items) > 0 && v.items[0].hasText() }

func mismatch() { panic(undefined("The parameters do not fit the inputs.")) }

var natural = map[byte]any{'b': false, 'i': 0, 'f': 0.0, 's': "", 'l': []any{}, 'm': map[any]any{}}

func converted(given value, wanted reflect.Type) reflect.Value {
	made, isMany := reflect.New(wanted).Elem(), strings.IndexByte("slm", given.kind) >= 0
	switch kind := wanted.Kind(); {
	case given.kind == 'n':
	case kind == reflect.Interface:
		made.Set(converted(given, reflect.TypeOf(natural[given.kind])))
	case kind == reflect.Pointer:
		made.Set(converted(given, wanted.Elem()).Addr())
	case kind == reflect.String && isMany:
		for _, item := range given.items {
			made.SetString(made.String() + item.text)
		}
	case (kind == reflect.Slice || kind == reflect.Array && len(given.items) <= wanted.Len()) && isMany:
		if kind == reflect.Slice {
			made.Set(reflect.MakeSlice(wanted, len(given.items), len(given.items)))
		}
		for index, item := range given.items {
			made.Index(index).Set(converted(item, wanted.Elem()))
		}
	case kind == reflect.Struct && given.kind == 'l' && len(given.items) <= wanted.NumField():
		for index, item := range given.items {
			field := made.Field(index) // One that is not exported can be set only through its address.
			reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(converted(item, field.Type()))
		}
	case kind == reflect.Map && given.kind == 'm':
		made.Set(reflect.MakeMap(wanted))
		for _, pair := range given.items {
			made.SetMapIndex(converted(pair.items[0], wanted.Key()), converted(pair.items[1], wanted.Elem()))
		}
	case given.kind == 's' && len([]rune(given.text)) == 1 && (made.CanInt() || made.CanUint()):
		made.Set(reflect.ValueOf([]rune(given.text)[0]).Convert(wanted))
	case isMany:
		mismatch()
	case kind == reflect.Bool:
		made.SetBool(given.number != "0")
	case made.CanFloat() || given.kind == 'f' && (made.CanInt() || made.CanUint()):
		number, _ := strconv.ParseFloat(given.number, 64)
		made.Set(reflect.ValueOf(number).Convert(wanted))
	case made.CanInt() || made.CanUint():
		number, _ := strconv.ParseInt(given.number, 10, 64)
		made.Set(reflect.ValueOf(number).Convert(wanted))
	default:
		mismatch()
	}
	return made
}

func asJSON(own reflect.Value, characters bool, depth int) string {
	var items []string
	switch kind := own.Kind(); {
	case depth > 50:
		panic(undefined("The value holds itself."))
	case kind == reflect.Invalid:
		return "null"
	case kind == reflect.Pointer || kind == reflect.Interface:
		return asJSON(own.Elem(), characters, depth+1)
	case characters && (kind == reflect.Uint8 || kind == reflect.Int32):
		return quoted(string(rune(asNumber(own))))
	case kind == reflect.String:
		return quoted(own.String())
	case own.CanFloat():
		return asFloat(own.Float())
	case kind == reflect.Bool:
		return fmt.Sprint(own.Bool())
	case own.CanInt():
		return fmt.Sprint(own.Int())
	case own.CanUint():
		return fmt.Sprint(own.Uint())
	case kind == reflect.Map:
		for pair := own.MapRange(); pair.Next(); {
			items = append(items, "["+asJSON(pair.Key(), characters, depth+1)+","+asJSON(pair.Value(), false, depth+1)+"]")
		}
		return `{"map":[` + strings.Join(items, ",") + "]}"
	case kind == reflect.Struct:
		for index := 0; index < own.NumField(); index++ {
			items = append(items, "["+quoted(own.Type().Field(index).Name)+","+asJSON(own.Field(index), false, depth+1)+"]")
		}
		return `{"record":[` + strings.Join(items, ",") + "]}"
	case kind == reflect.Slice || kind == reflect.Array:
		for index := 0; index < own.Len(); index++ {
			items = append(items, asJSON(own.Index(index), characters, depth+1))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return `{"object":` + quoted(own.Type().String()) + "}"
}

func asFloat(number float64) string {
	if math.IsInf(number, 0) {
		return strings.TrimPrefix(fmt.Sprint(number), "+") + "inity"
	}
	return strconv.FormatFloat(number, 'e', -1, 64)
}

func quoted(text string) string {
	var all strings.Builder
	for _, each := range text {
		if each < ' ' || each == '"' || each == '\\' || each == '@' {
			fmt.Fprintf(&all, `\u%04x`, each)
		} else {
			all.WriteRune(each)
		}
	}
	return `"` + all.String() + `"`
}
