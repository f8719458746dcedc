package temporalui

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"
	"github.com/temporalio/ui-server/v2/server/route"
	"golang.org/x/net/html"

	"github.com/durableclause/durableclause/api"
)

// render returns the text and the elements that the UI's server makes of Markdown.
func render(t *testing.T, markdown string) (text string, elements []string) {
	routes := echo.New()
	route.SetRenderRoute(routes, "/")
	response := httptest.NewRecorder()
	routes.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/render?content="+url.QueryEscape(markdown), nil))
	_, body, _ := strings.Cut(response.Body.String(), "<main>")
	document, err := html.Parse(strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for node := range document.Descendants() {
		if node.Type == html.TextNode {
			text += node.Data
		} else if !slices.Contains([]string{"html", "head", "body"}, node.Data) {
			elements = append(elements, node.Data)
		}
	}
	return text, elements
}

func FuzzQuotedTextStaysText(f *testing.F) {
	for _, text := range []string{
		"a `b` ``c`` ```d```", "`", "```\nx\n```", "~~~\nx\n~~~", `ends in \`, "a  b", "a\n\nb", "a | b\n---|---\nc | d", "title\n===", "term\n: meaning",
		"<script>x</script> &amp; <!--", "![i](http://x.example/i.png) http://x.example", "[a]: http://x.example", "$x$ -- 1/2 (c) \"q\"", "{runId}", "# h\n- l\n> q\n    code",
	} {
		f.Add(text)
	}
	isSpelledOut := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, isSpelledOut) {
			t.Skip()
		}
		markdown := api.MarkdownParagraphs("before", api.MarkdownQuote(text), "after")
		shown, elements := render(t, markdown)
		if got, want := strings.Fields(asTyped(shown)), strings.Fields("before "+text+" after"); !slices.Equal(got, want) {
			t.Errorf("%q is shown as %q", text, shown)
		}
		elements = slices.DeleteFunc(elements, func(name string) bool { return name == "code" })
		if !slices.Equal(elements, []string{"p", "blockquote", "p", "p"}) || strings.Contains(markdown, "{runId}") {
			t.Errorf("%q makes the elements %q of %q", text, elements, markdown)
		}
	})
}
