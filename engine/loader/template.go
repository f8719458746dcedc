package loader

import (
	"regexp"
	"strings"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

var (
	namePlaceholder = regexp.MustCompile(`\{[\pL_][\pL\pN_]*\}`)
	pathPlaceholder = regexp.MustCompile(`\{[\pL_][\pL\pN_]*(\.[\pL\pN_]+)*\}`)
	inCapitals      = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)
)

// Template is a text literal, split at its placeholders. No text can be read as one, so data is never expanded.
type Template struct {
	term.Handle
	// Literals has one more item than Holes: the text before, between and after them.
	Literals []string
	Holes    []Hole
}

// Hole is one placeholder.
type Hole struct {
	Name string
	// Path has the keys that follow the name, as in {Firm.address.city}. A number among them may be an index into a list.
	Path []string
	// IsVariable says that the clause has a variable of this name, whose value is the
	// next of the template's values. Otherwise the name is that of a parameter.
	IsVariable bool
	// MayBeSecret says that it is written ${IN_CAPITALS} and is no variable. Unless it is a parameter, it stays as it is.
	MayBeSecret bool
}

// String returns the placeholder as it is written, with its braces.
func (h Hole) String() string {
	return "{" + strings.Join(append([]string{h.Name}, h.Path...), ".") + "}"
}

// SplitText returns a text split at its placeholders, or nil if it has none. The holes have only their Name and Path.
func SplitText(number version.Number, text string) *Template {
	if !strings.Contains(text, "{") {
		return nil
	}
	placeholder := pathPlaceholder
	if !number.Has(version.FieldPlaceholders) {
		placeholder = namePlaceholder
	}
	written := placeholder.FindAllString(text, -1)
	if written == nil {
		return nil
	}
	template := &Template{Handle: term.Handle{Kind: "text"}, Literals: placeholder.Split(text, -1)}
	for _, braced := range written {
		names := strings.Split(braced[1:len(braced)-1], ".")
		template.Holes = append(template.Holes, Hole{Name: names[0], Path: names[1:]})
	}
	return template
}

// template returns nil unless t is a text literal with placeholders.
func (x *expander) template(t term.Term) (template *Template, values []term.Term) {
	text, _ := term.Text(t)
	template = SplitText(x.store.Version, text)
	if template == nil {
		return nil, nil
	}
	for i := range template.Holes {
		hole := &template.Holes[i]
		x.store.Spend(len(x.clause.Written.Vars))
		for _, named := range x.clause.Written.Vars {
			if named.Name == hole.Name {
				hole.IsVariable = true
				values = append(values, named.Var)
			}
		}
		isPlainName := !hole.IsVariable && len(hole.Path) == 0
		hole.MayBeSecret = isPlainName && strings.HasSuffix(template.Literals[i], "$") && inCapitals.MatchString(hole.Name)
	}
	return template, values
}
