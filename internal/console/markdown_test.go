package console

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestMarkdownIsRenderedAndLoadsNothing(t *testing.T) {
	for text, want := range map[string]string{
		"**bold**\nnext":                   "<strong>bold</strong><br>\nnext",
		"|a|\n|-:|\n|1<br>2|":              `<td align="right">1<br>2</td>`,
		"[x](https://a.example/?q=1&r=2)":  `<a href="https://a.example/?q=1&amp;r=2" title="https://a.example/?q=1&amp;r=2" target="_blank" rel="noreferrer">x</a>`,
		"see https://a.example.org/p":      `<a href="https://a.example.org/p"`,
		"![chart](https://a.example/c)":    `rel="noreferrer">[image: chart]</a>`,
		"[x](javascript:go())":             "x (javascript:go())",
		"[x](//a.example) [y](settle)":     "x (//a.example) y (settle)",
		"1 <b>2</b>":                       "1 &lt;b&gt;2&lt;/b&gt;",
		"<script>\ngo()\n</script>\nafter": "<pre>&lt;script&gt;\ngo()\n&lt;/script&gt;\n</pre>",
	} {
		if got := markdown(text); !strings.Contains(string(got), want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestMarkdownThatWouldSwellIsShownAsText(t *testing.T) {
	for name, text := range map[string]string{
		"a padded table": strings.Repeat("|a", 2000) + "|\n" + strings.Repeat("|-", 2000) + "|\n" + strings.Repeat("a\n", 2000),
		"references":     "[a]: https://a.example/" + strings.Repeat("x", 50_000) + "\n\n" + strings.Repeat("[a] ", 1900),
		"brackets":       strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000),
	} {
		if got := string(markdown(text)); got != "<pre>"+text+"</pre>" {
			t.Errorf("%s gives %d bytes: %.100s", name, len(got), got)
		}
	}
}

func FuzzMarkdownHasOnlyHarmlessElements(f *testing.F) {
	for _, seed := range []string{
		"[a](java&#115;cript:x) <javascript:x> <a@b.example> [b](<https://a.example/\" onclick=x>)",
		"![a](data:image/png;base64,AAAA) [![b](https://a.example/b)](https://a.example/c 'title')",
		"```\"><img src=x>\ncode\n```\n- [x] done\n\n<!-- <img src=x> -->\n<div onclick=x>",
		"[a]\n\n[a]: vbscript:x",
	} {
		f.Add(seed)
	}
	elements := strings.Fields("p br hr a em strong del code pre blockquote ul ol li input table thead tbody tr th td h1 h2 h3 h4 h5 h6")
	attributes := strings.Fields("href title target rel align start class type checked disabled")
	f.Fuzz(func(t *testing.T, text string) {
		tokens := html.NewTokenizer(strings.NewReader(string(markdown(text))))
		for tokens.Next() != html.ErrorToken {
			token := tokens.Token()
			if token.Type != html.TextToken && !slices.Contains(elements, token.Data) {
				t.Fatalf("%q gives %s", text, token)
			}
			for _, attribute := range token.Attr {
				isBadLink := attribute.Key == "href" && !isWebAddress(attribute.Val) && !strings.HasPrefix(attribute.Val, "mailto:")
				if isBadLink || !slices.Contains(attributes, attribute.Key) {
					t.Fatalf("%q gives %s", text, token)
				}
			}
		}
	})
}
