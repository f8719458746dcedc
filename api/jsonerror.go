package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/durableclause/durableclause/internal/clip"
)

// ExplainJSON words the error of decoding JSON for the person who typed it. Whole is what to call the value, such as "the input".
func ExplainJSON(whole string, err error) string {
	const longestName = 100
	if name, isUnknown := strings.CutPrefix(err.Error(), "json: unknown field "); isUnknown {
		return fmt.Sprintf("%s has the field %s, which means nothing there", whole, clip.Text(name, longestName))
	}
	misfit, isMisfit := errors.AsType[*json.UnmarshalTypeError](err)
	if !isMisfit {
		return fmt.Sprintf("%s cannot be read: %s", whole, clip.Text(err.Error(), 3*longestName))
	}
	subject := whole
	// The path also has the Go names of embedded structs.
	path := slices.DeleteFunc(strings.Split(misfit.Field, "."), func(name string) bool { return name == "" || unicode.IsUpper(rune(name[0])) })
	if len(path) > 0 {
		subject = strconv.Quote(clip.Text(strings.Join(path, "."), longestName))
	}
	return fmt.Sprintf("%s must be %s, not %s", subject, describeGoType(misfit.Type), describeJSONValue(misfit.Value))
}

func describeGoType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describeGoType(t.Elem())
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list in [ ]"
	case reflect.Struct, reflect.Map:
		return "an object in { }"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

// describeJSONValue takes the Value of a json.UnmarshalTypeError.
func describeJSONValue(value string) string {
	switch value {
	case "string":
		return "text"
	case "bool":
		return "true or false"
	case "array":
		return "a list"
	case "object":
		return "an object"
	case "number":
		return "a number"
	}
	return clip.Text(strings.TrimPrefix(value, "number "), 30)
}
