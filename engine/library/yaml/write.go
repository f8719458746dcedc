package yaml

import (
	"math"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v4"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var writeOptions = library.Options{Predicate: "yaml_write", Supported: "canonical(Bool) unicode(Bool) implicit(Bool) factorize(Bool)"}

type writer struct {
	m         *machine.Machine
	canonical bool
	// bytes is about the memory that the nodes and their text will need.
	bytes int
}

func write(m *machine.Machine, args []term.Term) bool {
	const indent, width = 2, 80
	stream := streams.Output(m, args[0])
	w := &writer{m: m}
	factorize := false
	options := []goyaml.Option{goyaml.WithIndent(indent), goyaml.WithCompactSeqIndent(true), goyaml.WithLineWidth(width)}
	for name, value := range writeOptions.Read(m, args[2]) {
		switch on := library.Bool(m, value); name {
		case "canonical":
			w.canonical = on
			options = append(options, goyaml.WithCanonical(on))
		case "unicode":
			options = append(options, goyaml.WithUnicode(on))
		case "implicit":
			options = append(options, goyaml.WithExplicitStart(!on), goyaml.WithExplicitEnd(!on))
		case "factorize":
			factorize = on
		}
	}
	root := w.node(args[1], 0)
	if factorize {
		shareRepeats(root)
	}
	written, err := goyaml.Dump(root, options...)
	if err != nil {
		panic(m.Explain(m.DomainError("yaml", args[1]), err.Error()))
	}
	stream.Write(m, string(written))
	return true
}

// pay is for a node with this text. At worst, each of its words is on a line of its own.
func (w *writer) pay(characters string, depth int) {
	lines := 1 + strings.Count(characters, " ") + strings.Count(characters, "\n")
	size := 4*len(characters) + 2*depth*lines
	// The emitter keeps an event for each node until the end.
	w.bytes += 4*nodeBytes + size
	w.m.Reserve(w.bytes)
	w.m.Spend(nodeWork + size/2)
}

func (w *writer) node(value term.Term, depth int) *goyaml.Node {
	checkDepth(w.m, depth)
	value = term.Deref(value)
	if args, ok := term.Match(value, tagName, 2); ok {
		node := w.node(args[1], depth+1)
		node.Tag = text.Of(w.m, args[0])
		node.Style |= goyaml.TaggedStyle
		w.pay(node.Tag, depth)
		return node
	}
	if dict, ok := term.AsDict(value); ok {
		w.pay("", depth)
		node := &goyaml.Node{Kind: goyaml.MappingNode}
		for i := range dict.Len() {
			node.Content = append(node.Content, w.node(dict.At(i).Key, depth+1), w.node(dict.At(i).Value, depth+1))
		}
		return node
	}
	if items, ok := w.m.AsList(value); ok {
		w.pay("", depth)
		node := &goyaml.Node{Kind: goyaml.SequenceNode}
		for _, item := range items {
			node.Content = append(node.Content, w.node(item, depth+1))
		}
		return node
	}
	node := w.scalar(value)
	w.pay(node.Value, depth)
	return node
}

func (w *writer) scalar(value term.Term) *goyaml.Node {
	characters, isText := term.Text(value)
	number, isFloat := value.(term.Float)
	switch {
	case value == term.True || value == term.False:
		return w.typed("!!bool", characters)
	case value == jsonterm.Null:
		return w.typed("!!null", characters)
	case isText:
		return w.text(characters)
	case term.IsInteger(value):
		return w.typed("!!int", text.Of(w.m, value))
	case !isFloat:
		panic(w.m.TypeError("yaml_scalar", value))
	case math.IsNaN(float64(number)):
		return w.typed("!!float", ".nan")
	case math.IsInf(float64(number), 1):
		return w.typed("!!float", ".inf")
	case math.IsInf(float64(number), -1):
		return w.typed("!!float", "-.inf")
	}
	return w.typed("!!float", text.Of(w.m, value))
}

// typed returns a scalar that is not text. The canonical form puts it in quotes, so there it needs its tag.
func (w *writer) typed(tag, written string) *goyaml.Node {
	node := &goyaml.Node{Kind: goyaml.ScalarNode, Value: written}
	if w.canonical {
		node.Tag = tag
		node.Style = goyaml.TaggedStyle
	}
	return node
}

// text marks what would be read back as something else.
func (w *writer) text(characters string) *goyaml.Node {
	node := &goyaml.Node{Kind: goyaml.ScalarNode, Value: characters}
	if _, isAmbiguous := plainValue(w.m, characters); isAmbiguous {
		node.Tag = "!!str"
		node.Style = goyaml.TaggedStyle
	} else if characters == "" || strings.Contains(characters, "\n") {
		node.Style = goyaml.SingleQuotedStyle
	}
	return node
}

// shareRepeats turns each list or dict that equals an earlier one into an alias of it.
func shareRepeats(root *goyaml.Node) {
	// Equal nodes get the same number.
	numbers := map[string]int{}
	numberOf := map[*goyaml.Node]int{}
	var number func(node *goyaml.Node) int
	number = func(node *goyaml.Node) int {
		key := []byte(strconv.Itoa(int(node.Kind)) + strconv.Quote(node.Tag) + strconv.Quote(node.Value))
		for _, child := range node.Content {
			key = strconv.AppendInt(append(key, ' '), int64(number(child)), 10)
		}
		if numbers[string(key)] == 0 {
			numbers[string(key)] = len(numbers) + 1
		}
		numberOf[node] = numbers[string(key)]
		return numberOf[node]
	}
	number(root)

	first := map[int]*goyaml.Node{}
	anchors := 0
	var share func(node *goyaml.Node)
	share = func(node *goyaml.Node) {
		for i, child := range node.Content {
			earlier := first[numberOf[child]]
			if earlier == nil || len(child.Content) == 0 {
				first[numberOf[child]] = child
				share(child)
				continue
			}
			if earlier.Anchor == "" {
				anchors++
				earlier.Anchor = "a" + strconv.Itoa(anchors)
			}
			node.Content[i] = &goyaml.Node{Kind: goyaml.AliasNode, Value: earlier.Anchor, Alias: earlier}
		}
	}
	share(root)
}
