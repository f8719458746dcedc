package markup

import (
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/term"
)

// prefixes are the namespaces in force while writing.
type prefixes struct {
	// addresses is by prefix. latest has the last prefix, other than the empty one, that each address was given.
	addresses, latest scope
	// invented are the declarations that the document lacks.
	invented []writtenAttribute
	count    int
}

var usualPrefixes = map[string]string{
	"http://www.w3.org/2001/XMLSchema-instance": "xsi",
	"http://www.w3.org/2001/XMLSchema":          "xs",
	"http://www.w3.org/1999/xhtml":              "xhtml",
	"http://schemas.xmlsoap.org/soap/envelope/": "soap11",
	"http://www.w3.org/2003/05/soap-envelope":   "soap12",
}

func newPrefixes() *prefixes {
	return &prefixes{addresses: newScope(map[string]string{}), latest: newScope(map[string]string{})}
}

func (p *prefixes) enter() {
	p.addresses.enter()
	p.latest.enter()
}

func (p *prefixes) leave() {
	p.addresses.leave()
	p.latest.leave()
}

// declare reports whether the prefix meant something else before.
func (p *prefixes) declare(prefix, address string) bool {
	isNew := p.addresses.values[prefix] != address
	p.addresses.set(prefix, address)
	if prefix != "" {
		p.latest.set(address, prefix)
	}
	return isNew
}

// of returns a prefix for an address. One that it invents lasts until takeInvented.
func (p *prefixes) of(address string) string {
	prefix := p.latest.values[address]
	if prefix != "" && p.addresses.values[prefix] == address {
		return prefix
	}
	for prefix = usualPrefixes[address]; prefix == "" || p.addresses.values[prefix] != ""; {
		p.count++
		prefix = "xns" + strconv.Itoa(p.count)
	}
	p.addresses.values[prefix] = address
	p.latest.values[address] = prefix
	p.invented = append(p.invented, writtenAttribute{name: "xmlns:" + prefix, value: address})
	return prefix
}

func (p *prefixes) takeInvented() []writtenAttribute {
	invented := p.invented
	p.invented = nil
	for _, declaration := range invented {
		prefix, _ := declaredPrefix(declaration.name)
		delete(p.addresses.values, prefix)
	}
	return invented
}

// assumePrefixes reads the option nsmap.
func (w *writer) assumePrefixes(list term.Term) {
	for _, item := range w.m.Items(list) {
		pair, ok := term.Match(item, term.Equals, 2)
		if !ok {
			panic(w.m.TypeError("pair", item))
		}
		w.prefixes.declare(text.Of(w.m, pair[0]), text.Of(w.m, pair[1]))
	}
}

// splitName reads Local, Address:Local or ns(Prefix, Address):Local.
func (w *writer) splitName(name term.Term) (address, local string) {
	if args, ok := term.Match(name, term.Colon, 2); ok {
		namespace := args[0]
		if kept, ok := term.Match(namespace, prefixedName, 2); ok {
			namespace = kept[1]
		}
		address = text.Of(w.m, namespace)
		name = args[1]
	}
	local = text.Of(w.m, name)
	w.m.Scan(len(address) + len(local))
	if local == "" || strings.ContainsAny(local, blanks+"/>") {
		panic(w.m.DomainError("xml_name", name))
	}
	return address, local
}

func (w *writer) prefixDeclaredBy(name term.Term) (string, bool) {
	address, local := w.splitName(name)
	if address == "xmlns" {
		return local, true
	}
	return declaredPrefix(local)
}

// name returns a name as it is written. inDefault says whether it can be in the default namespace.
func (w *writer) name(name term.Term, inDefault bool) string {
	address, local := w.splitName(name)
	switch {
	case address == "" || local == "xmlns" || inDefault && w.prefixes.addresses.values[""] == address:
		return local
	case address == "xml" || address == "xmlns":
		return address + ":" + local
	}
	return w.prefixes.of(address) + ":" + local
}
