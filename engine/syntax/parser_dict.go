package syntax

import (
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

type dictEntry struct{ key, value operand }

func (p *parser) dict(tag operand) term.Term {
	var entries []dictEntry
	p.open()
	for more := !p.token.is('}'); more; more = p.accept(',') {
		key := p.dictKey()
		p.dictColon()
		entries = append(entries, dictEntry{key: key, value: p.expression(inArguments)})
		p.store.Reserve(2 * len(entries) * stackEntryBytes)
	}
	p.close('}')

	// Sorting here keeps each entry with its place in the source.
	slices.SortStableFunc(entries, func(a, b dictEntry) int { return p.store.Compare(a.key.term, b.key.term) })
	pairs := make([]term.Pair, len(entries))
	args := append(make([]operand, 0, 1+2*len(entries)), tag)
	for i, entry := range entries {
		if i > 0 && entry.key.term == entries[i-1].key.term {
			message := fmt.Sprintf("the key %s is in this dict twice", p.show(entry.key.Span))
			panic(newPendingError(entry.key.Start, "duplicate_key", message).about(Write(p.store, entry.key.term, WriteOptions{})))
		}
		pairs[i] = term.Pair{Key: entry.key.term, Value: entry.value.term}
		args = append(args, entry.key, entry.value)
	}
	dict := p.store.NewDict(tag.term, pairs)
	p.recordLayout(dict, Span{Start: tag.Start, End: p.previous.End}, args)
	return dict
}

func (p *parser) dictKey() operand {
	const rule = "a dict key must be an atom or a small integer"
	switch first := p.token; {
	case first.endsClause():
		panic(p.unfinished())
	case first.kind == tokenString:
		panic(newPendingError(first.Start, "key_expected", rule+": write it without quotes or in 'single' ones"))
	case first.kind == tokenVariable:
		panic(newPendingError(first.Start, "key_expected", rule+": put one that starts with a capital in 'single' quotes, or use put_dict/4"))
	case first.kind == tokenPunctuation && !first.is('[') && !first.is('{'):
		panic(newPendingError(first.Start, "key_expected", "expected a key before "+first.text+": is there a comma too many?"))
	}
	key := p.primary()
	if !term.IsDictKey(key.term) {
		panic(newPendingError(key.Start, "key_domain", rule))
	}
	return key
}

func (p *parser) dictColon() {
	if p.token.kind == tokenName && p.token.text == ":" {
		p.advance()
		return
	}
	message := "expected : after the dict key (a name with { right after it starts a dict)"
	if p.token.kind == tokenName && p.token.text[0] == ':' {
		message = p.show(p.token.Span) + " reads as one symbol: put a space after the colon"
	}
	panic(newPendingError(p.token.Start, "colon_expected", message))
}
