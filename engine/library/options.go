package library

import (
	"fmt"
	"iter"
	"strings"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// Options describes the option list of a predicate. In Prolog,
// '$options'(Predicate, Supported, Options, List) reads one into a list of name(Value).
type Options struct {
	// Predicate is the name that errors give, such as "write_term".
	Predicate string
	// Supported lists the options with spaces between them: "quoted(Bool) as(atom|string) width(Nonneg|inf)".
	// A capitalised word is one of the optionTypes. Any other is an atom or an integer that stands for itself.
	Supported string
}

// Read yields the name and dereferenced value of each option in a list or a dict, in order.
// An option is name(Value), name=Value, or a bare name, whose value is true. Read throws for an
// option or a value that is not supported. Before version.CheckedOptions it skips
// such an option, and yields such a value.
func (o Options) Read(m *machine.Machine, options term.Term) iter.Seq2[string, term.Term] {
	return func(yield func(string, term.Term) bool) {
		for _, option := range optionItems(m, options) {
			m.Spend(term.WorkPerGas)
			name, value := splitOption(m, option)
			values, known := o.values(name)
			if !known {
				o.Reject(m, option)
				continue
			}
			if !allows(m, values, value) {
				o.rejectValue(m, option, values, value)
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

// Check throws as Read does, for a predicate on which no supported option has an effect.
func (o Options) Check(m *machine.Machine, options term.Term) {
	if m.Version.Has(version.CheckedOptions) {
		o.Read(m, options)(func(string, term.Term) bool { return true })
	}
}

// Reject throws the error for an option that is not supported. Before version.CheckedOptions it does nothing.
func (o Options) Reject(m *machine.Machine, option term.Term) {
	// Even making the error would change the numbers of an earlier version's variables.
	if m.Version.Has(version.CheckedOptions) {
		o.throw(m, m.DomainError(o.Predicate+"_option", option), option)
	}
}

func (o Options) rejectValue(m *machine.Machine, option term.Term, values string, value term.Term) {
	_, isType := optionTypes[values]
	if (isType || term.IsVar(value)) && m.Version.Has(version.CheckedOptions) {
		o.throw(m, m.TypeError(strings.ToLower(values), value), option)
		return
	}
	o.Reject(m, option)
}

func (o Options) throw(m *machine.Machine, thrown *term.Thrown, option term.Term) {
	supported := "it takes no options"
	if o.Supported != "" {
		supported = "its options are " + strings.Join(strings.Fields(o.Supported), ", ")
	}
	panic(m.Explain(thrown, fmt.Sprintf("%s does not support %s; %s", o.Predicate, Brief(m.Store, option), supported)))
}

// values returns what Supported has in brackets after the name.
func (o Options) values(name string) (string, bool) {
	for option := range strings.FieldsSeq(o.Supported) {
		supported, values, _ := strings.Cut(option, "(")
		if supported == name {
			return strings.TrimSuffix(values, ")"), true
		}
	}
	return "", false
}

func allows(m *machine.Machine, values string, value term.Term) bool {
	word, _ := term.AtomText(value)
	if n, ok := value.(term.Integer); ok {
		word = fmt.Sprint(int64(n))
	}
	for allowed := range strings.SplitSeq(values, "|") {
		hasType, isType := optionTypes[allowed]
		if isType && hasType(m, value) || !isType && allowed == word {
			return true
		}
	}
	return false
}

var optionTypes = map[string]func(*machine.Machine, term.Term) bool{
	"Any":      func(*machine.Machine, term.Term) bool { return true },
	"Atom":     func(_ *machine.Machine, t term.Term) bool { return term.IsAtom(t) },
	"Callable": func(_ *machine.Machine, t term.Term) bool { return term.IsCallable(t) },
	"Number":   func(_ *machine.Machine, t term.Term) bool { return term.IsNumber(t) },
	"Bool": func(_ *machine.Machine, t term.Term) bool {
		_, ok := parseBool(t)
		return ok
	},
	"Integer": func(_ *machine.Machine, t term.Term) bool {
		_, ok := t.(term.Integer)
		return ok
	},
	"Nonneg": func(_ *machine.Machine, t term.Term) bool {
		n, ok := t.(term.Integer)
		return ok && n >= 0
	},
	"List": func(m *machine.Machine, t term.Term) bool {
		_, ok := m.AsList(t)
		return ok
	},
	// Text is an atom or a string.
	"Text": func(_ *machine.Machine, t term.Term) bool {
		_, ok := term.Text(t)
		return ok
	},
}

func optionItems(m *machine.Machine, options term.Term) []term.Term {
	dict, ok := term.AsDict(options)
	if !ok {
		return m.Items(options)
	}
	items := make([]term.Term, dict.Len())
	for i := range items {
		items[i] = m.New(term.Equals, dict.At(i).Key, dict.At(i).Value)
	}
	return items
}

func splitOption(m *machine.Machine, option term.Term) (string, term.Term) {
	if name, ok := term.AtomText(option); ok {
		return name, term.True
	}
	c, isCompound := option.(*term.Compound)
	switch {
	case term.IsVar(option):
		panic(m.InstantiationError())
	case isCompound && len(c.Args) == 1:
		return c.Name.String(), term.Deref(c.Args[0])
	case isCompound && c.Is(term.Equals, 2):
		name, _ := term.AtomText(term.Deref(c.Args[0]))
		return name, term.Deref(c.Args[1])
	}
	return "", option
}

// readOptions is '$options'/4. It gives the values of Bool options as true or false.
func readOptions(m *machine.Machine, args []term.Term) bool {
	predicate, _ := term.Text(args[0])
	supported, _ := term.Text(args[1])
	options := Options{Predicate: predicate, Supported: supported}
	var list []term.Term
	for name, value := range options.Read(m, args[2]) {
		values, _ := options.values(name)
		if truth, ok := parseBool(value); ok && values == "Bool" {
			value = term.Bool(truth)
		}
		list = append(list, m.New(m.Functor(name), value))
	}
	return m.Unify(args[3], m.List(list...))
}
