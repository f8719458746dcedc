package console

import (
	"html"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

var markdownConverter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(
			// The policy forbids the style attribute, which is the default.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough,
			extension.Linkify,
			extension.TaskList,
		),
		goldmark.WithRendererOptions(
			// Many answers are plain lines.
			goldmarkhtml.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(untrustedNodes{}, 0)),
		),
	)
})

// Brackets take the square of their number to parse, a table's short rows are padded, and a reference repeats its address.
// So a short text could cost gigabytes, and one beyond these limits is not rendered.
const (
	mostBrackets = 2000
	mostCells    = 100_000
	longestHTML  = 2 << 20
)

// markdown renders text that a model may have written. HTML in it is shown as text, and an image is a link.
func markdown(text string) template.HTML {
	var out boundedBuffer
	if isTooIntricate(text) || markdownConverter().Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + html.EscapeString(text) + "</pre>")
	}
	return template.HTML(out.text.String())
}

func isTooIntricate(text string) bool {
	// Each table's cells are those of its widest line so far, for each line up to a blank one.
	cells := 0
	widest := 0
	for line := range strings.Lines(text) {
		if line == "\n" || line == "\r\n" {
			widest = 0
		}
		widest = max(widest, strings.Count(line, "|"))
		cells += widest
	}
	return cells > mostCells || strings.Count(text, "[") > mostBrackets
}

type boundedBuffer struct{ text strings.Builder }

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > longestHTML {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(data)
}

// untrustedNodes renders those that could run, load or link to something.
type untrustedNodes struct{}

func (untrustedNodes) RegisterFuncs(register renderer.NodeRendererFuncRegisterer) {
	register.Register(ast.KindRawHTML, renderRawHTML)
	register.Register(ast.KindHTMLBlock, renderHTMLBlock)
	register.Register(ast.KindLink, renderLink)
	register.Register(ast.KindImage, renderImage)
	register.Register(ast.KindAutoLink, renderAutoLink)
}

func write(w util.BufWriter, texts ...string) (ast.WalkStatus, error) {
	for _, text := range texts {
		if _, err := w.WriteString(text); err != nil {
			return ast.WalkStop, err
		}
	}
	return ast.WalkContinue, nil
}

func renderRawHTML(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return write(w)
	}
	text := string(node.(*ast.RawHTML).Segments.Value(source))
	// This is how a table's cell has a second line.
	if text == "<br>" || text == "<br/>" || text == "<br />" {
		return write(w, "<br>")
	}
	return write(w, html.EscapeString(text))
}

func renderHTMLBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return write(w)
	}
	block := node.(*ast.HTMLBlock)
	text := string(block.Lines().Value(source))
	if block.HasClosure() {
		text += string(block.ClosureLine.Value(source))
	}
	return write(w, "<pre>", html.EscapeString(text), "</pre>\n")
}

// anchor returns the tags of a link. One that leads to neither a site nor a mailbox has none, and its address follows as text.
func anchor(destination []byte) (start, end string) {
	address := string(util.URLEscape(destination, true))
	escaped := html.EscapeString(address)
	if !isWebAddress(address) && !strings.HasPrefix(address, "mailto:") {
		return "", " (" + escaped + ")"
	}
	return `<a href="` + escaped + `" title="` + escaped + `" target="_blank" rel="noreferrer">`, "</a>"
}

func renderLink(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	start, end := anchor(node.(*ast.Link).Destination)
	if entering {
		return write(w, start)
	}
	return write(w, end)
}

func renderImage(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	start, end := anchor(node.(*ast.Image).Destination)
	if entering {
		return write(w, start, "[image: ")
	}
	return write(w, "]", end)
}

func renderAutoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return write(w)
	}
	link := node.(*ast.AutoLink)
	address := link.URL(source)
	if link.AutoLinkType == ast.AutoLinkEmail {
		address = append([]byte("mailto:"), address...)
	}
	label := html.EscapeString(string(link.Label(source)))
	start, end := anchor(address)
	if start == "" {
		return write(w, label)
	}
	return write(w, start, label, end)
}
