package yaml

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// As in SWI-Prolog, a leading + or 0 keeps digits as text, which suits telephone numbers and postal codes.
var (
	integerForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9][0-9]*|0x[0-9a-fA-F]+|0o[0-7]+)$`) })
	floatForm   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?$`)
	})
)

// plainValue returns what text without quotes or a tag stands for, if that is not a string.
func plainValue(m *machine.Machine, written string) (term.Term, bool) {
	switch written {
	case "null", "Null", "NULL", "~":
		return jsonterm.Null, true
	case "true", "True", "TRUE":
		return term.True, true
	case "false", "False", "FALSE":
		return term.False, true
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return term.Float(math.Inf(1)), true
	case "-.inf", "-.Inf", "-.INF":
		return term.Float(math.Inf(-1)), true
	case ".nan", ".NaN", ".NAN":
		return term.Float(math.NaN()), true
	}
	if written == "" || strings.IndexByte("-.0123456789", written[0]) < 0 {
		return nil, false
	}
	m.Spend(4 * len(written))
	if integerForm().MatchString(written) {
		return syntax.ParseNumber(m.Store, written)
	}
	value, err := strconv.ParseFloat(written, 64)
	return term.Float(value), err == nil && floatForm().MatchString(written)
}

func scalar(m *machine.Machine, node *goyaml.Node, tag string) term.Term {
	if tag != "" {
		if value, ok := taggedValue(m, tag, node.Value); ok {
			return value
		}
		return m.New(tagName, m.Atom(tag), m.String(node.Value))
	}
	if node.Style == 0 && node.Tag != "!" {
		if value, ok := plainValue(m, node.Value); ok {
			return value
		}
	}
	return m.String(node.Value)
}

// taggedValue returns the value of a scalar that has a standard tag, and fits it.
func taggedValue(m *machine.Machine, tag, written string) (term.Term, bool) {
	value, ok := plainValue(m, written)
	switch tag {
	case standardTags + "str":
		return m.String(written), true
	case standardTags + "null":
		return value, ok && value == jsonterm.Null
	case standardTags + "bool":
		return value, ok && (value == term.True || value == term.False)
	case standardTags + "int":
		return value, ok && term.IsInteger(value)
	case standardTags + "float":
		if _, isFloat := value.(term.Float); ok && isFloat {
			return value, true
		}
		number, err := strconv.ParseFloat(written, 64)
		return term.Float(number), ok && err == nil
	case standardTags + "binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(written), ""))
		return m.String(text.DecodeBytes(m, data, false)), err == nil
	}
	return nil, false
}
