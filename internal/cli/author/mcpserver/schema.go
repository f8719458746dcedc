package mcpserver

import (
	"bytes"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/internal/skilldir"
)

// objectSchema is the JSON Schema of a skill's inputs. The SDK holds each call to it.
type objectSchema struct {
	Type                 string              `json:"type"`
	Properties           map[string]property `json:"properties"`
	Required             []string            `json:"required,omitempty"`
	AdditionalProperties bool                `json:"additionalProperties"`
}

type property struct {
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	// Items is an empty schema, without which some providers refuse an array.
	Items *struct{} `json:"items,omitempty"`
}

func schemaOf(contract skilldir.Contract) objectSchema {
	schema := objectSchema{Type: "object", Properties: map[string]property{}}
	for _, name := range slices.Concat(contract.Forms...) {
		schema.Properties[name] = property{Type: "string"}
	}
	for _, name := range contract.Forms[0] {
		if !slices.ContainsFunc(contract.Forms, func(form []string) bool { return !slices.Contains(form, name) }) {
			schema.Required = append(schema.Required, name)
		}
	}
	for _, parameter := range contract.Parameters {
		schema.Properties[parameter.Name] = propertyOf(parameter)
		if parameter.Required {
			schema.Required = append(schema.Required, parameter.Name)
		}
	}
	return schema
}

// propertyOf gives a parameter the type of its default, which is all that a skill says of it.
func propertyOf(parameter skilldir.Parameter) property {
	described := property{Type: "string", Description: parameter.Doc}
	if len(parameter.Default) == 0 {
		return described
	}
	described.Description = strings.TrimSpace(parameter.Doc + " (default " + string(parameter.Default) + ")")
	switch parameter.Default[0] {
	case '"', 'n':
	case 't', 'f':
		described.Type = "boolean"
	case '[':
		described.Type = "array"
		described.Items = &struct{}{}
	case '{':
		described.Type = "object"
	default:
		described.Type = "integer"
		if bytes.ContainsAny(parameter.Default, ".e") {
			described.Type = "number"
		}
	}
	return described
}
