package authoring

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/term"
)

// checkable tells the checker what a tool's schema requires, and which literals it is sure to refuse.
func checkable(tool hosttool.Signature) check.HostTool {
	checked := check.HostTool{Name: tool.Name, Parameters: tool.Parameters}
	var schema jsonschema.Schema
	if json.Unmarshal([]byte(tool.Schema), &schema) != nil {
		return checked
	}
	checked.Required = schema.Required
	checked.Misfit = func(parameter string, value term.Term) string {
		property := schema.Properties[parameter]
		fitting := typesOfLiteral(value)
		if property == nil || fitting == nil {
			return ""
		}
		wanted := property.Types
		if property.Type != "" {
			wanted = []string{property.Type}
		}
		if len(wanted) == 0 || slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(fitting, name) }) {
			return ""
		}
		return fmt.Sprintf("%s of %s must be of type %s", parameter, tool.Name, strings.Join(wanted, " or "))
	}
	return checked
}

// typesOfLiteral returns nil for what is neither a string nor a number.
func typesOfLiteral(value term.Term) []string {
	switch value := value.(type) {
	case term.String:
		return []string{"string"}
	case term.Integer:
		return []string{"integer", "number"}
	case term.Float:
		if float64(value) == math.Trunc(float64(value)) {
			return []string{"integer", "number"}
		}
		return []string{"number"}
	}
	return nil
}
