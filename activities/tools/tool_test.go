package tools

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api/hosttool"
)

func TestEachRowHasAFunctionThatTakesItsParameters(t *testing.T) {
	for _, spec := range hosttool.Specs {
		builtIn, ok := builtIns[spec.Name]
		switch {
		case spec.Name == hosttool.AskUser:
			// The workflow does it.
		case !ok:
			t.Errorf("%s is a row of hosttool.Specs, and no file calls implement for it", spec.Name)
		case !maps.Equal(fieldsOf(builtIn.argsType), spec.Types):
			t.Errorf("%s: %s has the fields %v, and its row has %v", spec.Name, builtIn.argsType, fieldsOf(builtIn.argsType), spec.Types)
		}
	}
	for name := range builtIns {
		if _, ok := hosttool.Find(name); !ok {
			t.Errorf("%s is implemented, and hosttool.Specs has no row for it", name)
		}
	}
}

// fieldsOf returns the types of a struct's fields by their JSON keys.
func fieldsOf(args reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range args.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[key] = field.Type
	}
	return fields
}
