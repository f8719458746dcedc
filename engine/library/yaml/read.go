package yaml

import (
	"errors"
	"fmt"
	"io"
	"strings"

	goyaml "go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

type reader struct {
	m *machine.Machine
	// anchored has the anchored nodes that are complete. An alias shares the term.
	anchored map[*goyaml.Node]anchoredValue
	// size counts nodes and bytes, with each alias at its full size, so that the result is safe to walk.
	size, maxSize int
}

type anchoredValue struct {
	value term.Term
	size  int
}

func read(m *machine.Machine, source string) term.Term {
	const baseSize, sizePerByte = 1 << 20, 16
	document := parse(m, source)
	if len(document.Content) == 0 {
		return jsonterm.Null
	}
	r := &reader{m: m, anchored: map[*goyaml.Node]anchoredValue{}, maxSize: baseSize + sizePerByte*len(source)}
	return r.value(document.Content[0], 0)
}

func parse(m *machine.Machine, source string) *goyaml.Node {
	payForParsing(m, source)
	deepest := 0
	limits := loaderlimits.New(loaderlimits.DepthFunc(func(depth int, _ *loaderlimits.DepthContext) error {
		deepest = max(deepest, depth)
		if depth > maxDepth {
			return errors.New("too deep")
		}
		return nil
	}))
	var document, next goyaml.Node
	loader, err := goyaml.NewLoader(strings.NewReader(source), goyaml.WithPlugin(limits))
	if err == nil {
		err = loader.Load(&document)
	}
	if err == nil {
		err = loader.Load(&next)
	}
	checkDepth(m, deepest)
	if err == nil {
		panic(m.Explain(m.DomainError("yaml_document", term.Integer(2)), fmt.Sprintf("a second document starts at line %d", next.Line)))
	}
	if !errors.Is(err, io.EOF) {
		panic(syntaxError(m, err))
	}
	return &document
}

// syntaxError numbers the stages as SWI-Prolog does.
func syntaxError(m *machine.Machine, err error) *term.Thrown {
	const readerStage, scannerStage, parserStage = 2, 3, 4
	var fault *goyaml.LoadError
	if !errors.As(err, &fault) {
		fault = &goyaml.LoadError{Message: err.Error()}
	}
	stage := parserStage
	switch fault.Stage {
	case goyaml.ReaderStage:
		stage = readerStage
	case goyaml.ScannerStage:
		stage = scannerStage
	}
	message := m.String(strings.ToValidUTF8(fault.Message, "?"))
	return m.Explain(m.Error("yaml_error", term.Integer(stage), message), fmt.Sprintf("at line %d of the YAML", fault.Mark.Line))
}

func (r *reader) value(node *goyaml.Node, depth int) term.Term {
	checkDepth(r.m, depth)
	if node.Kind == goyaml.AliasNode {
		return r.alias(node)
	}
	before := r.size
	r.size += 1 + len(node.Value)
	value := r.content(node, depth)
	if node.Anchor != "" {
		r.anchored[node] = anchoredValue{value: value, size: r.size - before}
	}
	return value
}

func (r *reader) alias(node *goyaml.Node) term.Term {
	target, isComplete := r.anchored[node.Alias]
	r.size += target.size
	if !isComplete || r.size > r.maxSize {
		panic(r.m.Explain(r.m.ResourceError("alias_expansion"), "the document's aliases contain themselves, or make it too large"))
	}
	return target.value
}

func (r *reader) content(node *goyaml.Node, depth int) term.Term {
	tag := explicitTag(node)
	var value term.Term
	switch node.Kind {
	case goyaml.SequenceNode:
		items := make([]term.Term, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.value(item, depth+1)
		}
		value = r.m.List(items...)
	case goyaml.MappingNode:
		pairs := make([]term.Pair, len(node.Content)/2)
		for i := range pairs {
			pairs[i] = term.Pair{Key: r.key(node.Content[2*i], depth+1), Value: r.value(node.Content[2*i+1], depth+1)}
		}
		value = r.m.NewDict(dictTag, pairs)
	default:
		return scalar(r.m, node, tag)
	}
	if tag == "" || tag == standardTags+"seq" || tag == standardTags+"map" {
		return value
	}
	return r.m.New(tagName, r.m.Atom(tag), value)
}

// key gives a scalar that a dict cannot have as a key, such as 1.5, as the atom of its text.
func (r *reader) key(node *goyaml.Node, depth int) term.Term {
	key := r.value(node, depth)
	if node.Kind == goyaml.AliasNode {
		node = node.Alias
	}
	switch {
	case node.Kind != goyaml.ScalarNode:
		panic(r.m.TypeError("dict-key", key))
	case term.IsDictKey(key):
		return key
	}
	return r.m.Atom(node.Value)
}

// explicitTag returns the tag that was written on a node, in full, or "".
func explicitTag(node *goyaml.Node) string {
	if node.Style&goyaml.TaggedStyle == 0 {
		return ""
	}
	if name, isStandard := strings.CutPrefix(node.Tag, "!!"); isStandard {
		return standardTags + name
	}
	return strings.ToValidUTF8(node.Tag, "?")
}
