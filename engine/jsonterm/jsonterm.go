// Package jsonterm converts between terms and the JSON that passes to and from
// models, tools, arguments and parameters.
package jsonterm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// MaxDepth is how deeply JSON may nest, in either direction.
const MaxDepth = 1000

var (
	// Tag is the tag of a dict that came from JSON.
	Tag = term.Intern("dict")
	// Null is JSON's null.
	Null = term.Intern("null")
)

// Decode returns the term for one JSON value. Of repeated keys, the last counts.
func Decode(s *term.Store, data []byte) (term.Term, error) {
	s.Spend(len(data) / 2)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	value, err := decode(s, decoder, 0)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return value, nil
}

func decode(s *term.Store, decoder *json.Decoder, depth int) (term.Term, error) {
	s.Spend(2 * term.WorkPerGas)
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return s.String(token), nil
	case bool:
		return term.Bool(token), nil
	case json.Number:
		if n, ok := syntax.ParseNumber(s, token.String()); ok {
			return n, nil
		}
		return nil, fmt.Errorf("the number %.20s is out of range", token)
	case json.Delim:
		if depth >= MaxDepth {
			return nil, fmt.Errorf("JSON is nested more than %d deep", MaxDepth)
		}
		if token == '[' {
			return decodeArray(s, decoder, depth+1)
		}
		return decodeObject(s, decoder, depth+1)
	}
	return Null, nil
}

func decodeArray(s *term.Store, decoder *json.Decoder, depth int) (term.Term, error) {
	var items []term.Term
	for decoder.More() {
		item, err := decode(s, decoder, depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.Token()
	return s.List(items...), err
}

func decodeObject(s *term.Store, decoder *json.Decoder, depth int) (term.Term, error) {
	var pairs []term.Pair
	indexByKey := map[string]int{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		value, err := decode(s, decoder, depth)
		if err != nil {
			return nil, err
		}
		if at, repeated := indexByKey[key]; repeated {
			pairs[at].Value = value
			continue
		}
		indexByKey[key] = len(pairs)
		pairs = append(pairs, term.Pair{Key: s.Atom(key), Value: value})
	}
	_, err := decoder.Token()
	return s.NewDict(Tag, pairs), err
}

// Encode returns a term as compact JSON. What JSON has no form for becomes a string, as write/1 prints it.
func Encode(s *term.Store, t term.Term) json.RawMessage { return encode(s, nil, t, 0) }

func encode(s *term.Store, out []byte, t term.Term, depth int) []byte {
	s.Spend(term.WorkPerGas)
	s.Reserve(len(out))
	if depth > MaxDepth {
		panic(s.Explain(s.ResourceError("term_depth"), fmt.Sprintf("a term is cyclic or nested more than %d deep, too much for JSON", MaxDepth)))
	}
	t = term.Deref(t)
	if dict, ok := term.AsDict(t); ok {
		out = append(out, '{')
		for i := range dict.Len() {
			out = append(appendString(s, separate(out, i), plain(s, dict.At(i).Key)), ':')
			out = encode(s, out, dict.At(i).Value, depth+1)
		}
		return append(out, '}')
	}
	if items, ok := s.AsList(t); ok {
		out = append(out, '[')
		for i, item := range items {
			out = encode(s, separate(out, i), item, depth+1)
		}
		return append(out, ']')
	}
	if literal, ok := literalOf(s, t); ok {
		return append(out, literal...)
	}
	return appendString(s, out, plain(s, t))
}

func literalOf(s *term.Store, t term.Term) (string, bool) {
	switch n := t.(type) {
	case term.Integer:
		return strconv.FormatInt(int64(n), 10), true
	case *term.BigInt:
		return plain(s, n), true
	case *term.Rational:
		f, _ := n.Rat.Float64()
		return literalOf(s, term.Float(f))
	case term.Float:
		return syntax.FormatFloat(float64(n)), !math.IsInf(float64(n), 0) && !math.IsNaN(float64(n))
	case term.Atom:
		return n.String(), n == term.True || n == term.False || n == Null
	}
	return "", false
}

func separate(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func plain(s *term.Store, t term.Term) string {
	if text, ok := term.Text(t); ok {
		return text
	}
	return syntax.Write(s, t, syntax.WriteOptions{NumberVars: true})
}

func appendString(s *term.Store, out []byte, text string) []byte {
	s.Charge(len(text))
	return append(out, Quote(text)...)
}

// Quote returns text as a JSON string, leaving <, > and & as they are.
func Quote(text string) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
