package uri

import (
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	componentsName = term.Intern("uri_components")
	authorityName  = term.Intern("uri_authority")
)

// asTerm returns the part as an atom, or a variable if it is missing.
func (p part) asTerm(m *machine.Machine) term.Term {
	if !p.present {
		return m.NewVar()
	}
	return text.Atom.Excerpt(m, p.text)
}

func atomicText(m *machine.Machine, t term.Term) string {
	written, ok := text.FromAtomic(m, t)
	if !ok {
		panic(m.TypeError("atomic", t))
	}
	m.Charge(len(written))
	return written
}

// partsOf returns the arguments of a compound of this name and arity. An unbound one is missing.
func partsOf(m *machine.Machine, t term.Term, name term.Atom, arity int) []part {
	args, ok := term.Match(t, name, arity)
	if !ok {
		panic(m.TypeError(name.String(), t))
	}
	parts := make([]part, arity)
	for i, arg := range args {
		if !term.IsVar(term.Deref(arg)) {
			parts[i] = present(atomicText(m, arg))
		}
	}
	return parts
}

func uriComponents(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		p := partsOf(m, args[1], componentsName, 5)
		return m.Unify(args[0], m.Atom(reference{scheme: p[0], authority: p[1], path: p[2].text, query: p[3], fragment: p[4]}.String()))
	}
	r := referenceOf(m, args[0])
	return m.Unify(args[1], m.New(componentsName,
		r.scheme.asTerm(m), r.authority.asTerm(m), present(r.path).asTerm(m), r.query.asTerm(m), r.fragment.asTerm(m)))
}

func authorityComponents(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		p := partsOf(m, args[1], authorityName, 4)
		return m.Unify(args[0], m.Atom(joinAuthority(p[0], p[1], p[2].text, p[3])))
	}
	var user, password part
	place := argument(m, args[0])
	// A browser goes to the host after the last @.
	if at := strings.LastIndexByte(place, '@'); at >= 0 {
		user.present = true
		user.text, password = cut(place[:at], ":")
		place = place[at+1:]
	}
	host, port := splitHost(place)
	portTerm := port.asTerm(m)
	if number, err := strconv.ParseUint(port.text, 10, 63); err == nil {
		portTerm = term.Integer(number)
	}
	return m.Unify(args[1], m.New(authorityName, user.asTerm(m), password.asTerm(m), present(host).asTerm(m), portTerm))
}

// splitHost gives an IPv6 address without its brackets.
func splitHost(place string) (host string, port part) {
	if address, rest, ok := strings.Cut(place, "]"); ok && strings.HasPrefix(address, "[") && (rest == "" || rest[0] == ':') {
		_, port = cut(rest, ":")
		return address[1:], port
	}
	return cut(place, ":")
}

func joinAuthority(user, password part, host string, port part) string {
	if strings.Contains(host, ":") && !strings.HasPrefix(host, "[") {
		host = "[" + host + "]"
	}
	return user.between("", password.between(":", "")+"@") + host + port.between(":", "")
}

func queryComponents(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		return m.Unify(args[0], m.Atom(joinQuery(m, args[1])))
	}
	var parameters []term.Term
	for field := range strings.FieldsFuncSeq(argument(m, args[0]), func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, ok := strings.Cut(field, "=")
		if !ok {
			panic(m.Explain(m.Error("syntax_error", m.Atom("illegal_uri_query")), "a field of the query has no ="))
		}
		parameters = append(parameters, m.New(term.Equals, m.Atom(percentDecoded(m, name, true)), m.Atom(percentDecoded(m, value, true))))
	}
	return m.Unify(args[1], m.List(parameters...))
}

func joinQuery(m *machine.Machine, parameters term.Term) string {
	var fields []string
	for _, parameter := range m.Items(parameters) {
		var name, value string
		c, ok := parameter.(*term.Compound)
		switch {
		case ok && (c.Is(term.Equals, 2) || c.Is(term.Minus, 2)):
			name = atomicText(m, c.Args[0])
			value = atomicText(m, c.Args[1])
		case ok && len(c.Args) == 1:
			name = term.Spelling(c.Name)
			value = atomicText(m, c.Args[0])
		default:
			panic(m.TypeError("name_value", parameter))
		}
		fields = append(fields, percentEncoded(m, name, inQuery.plain, upperHex)+"="+percentEncoded(m, value, inQuery.plain, upperHex))
	}
	return strings.Join(fields, "&")
}
