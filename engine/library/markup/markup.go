// Package markup is SWI-Prolog's library(sgml) and library(sgml_write): XML and HTML as
// element(Name, Attributes, Content) terms.
package markup

import (
	"embed"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "XML and HTML", Define: define, Prolog: sources, Modules: []string{"sgml", "sgml_write"}}

// ElementName is the name of the term for an element.
var ElementName = term.Intern("element")

var (
	instructionName = term.Intern("pi")
	prefixedName    = term.Intern("ns")
)

const (
	maxDepth      = 10_000
	maxAttributes = 1_000
)

// blanks are the characters that markup counts as white space.
const blanks = " \t\r\n"

func isBlank(text string) bool { return strings.TrimLeft(text, blanks) == "" }

func define(l *machine.Library) {
	l.Define("$load_markup", 4, load)
	defineWriting(l)
	defineNames(l)
	l.Define("xsd_number_string", 2, numberString)
	l.Define("xsd_time_string", 3, timeString)
}

// load is '$load_markup'(+Predicate, +Text, -Content, +Options).
func load(m *machine.Machine, args []term.Term) bool {
	o := readOptionsOf(m, library.AtomName(m, args[0]), args[3])
	source := strings.TrimPrefix(text.Of(m, args[1]), "\uFEFF")
	m.Charge(len(source))
	m.Spend(len(source) / 4)
	source = strings.ReplaceAll(source, "\r\n", "\n")
	isXML := o.dialect == xml || strings.HasPrefix(strings.TrimLeft(source, blanks), "<?xml")
	if isXML && o.dialect == sgml {
		o.dialect = xml
	}
	if o.space == "" {
		o.space = sgmlSpace
		if isXML {
			o.space = preserveSpace
		}
	}
	t := newTree(m, o)
	if o.dialect == html {
		readHTML(t, source)
	} else {
		readXML(t, source)
	}
	return m.Unify(args[2], t.finish())
}

func checkDepth(m *machine.Machine, depth int) {
	if depth > maxDepth {
		panic(m.Explain(m.ResourceError("term_depth"), "elements are nested more than 10,000 deep"))
	}
}

func checkAttributeCount(m *machine.Machine, count int) {
	if count > maxAttributes {
		panic(m.Explain(m.ResourceError("attributes"), "an element has more than 1,000 attributes"))
	}
}
