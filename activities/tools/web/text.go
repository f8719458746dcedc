package web

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

const (
	// A page with less article than this, or than this share of its text, is a list, a form or a notice.
	minArticleBytes = 500
	minArticleShare = 0.1

	// Finding the article costs more than linear time in these. A page beyond them is given whole.
	maxNesting     = 100
	maxTotalDepths = 1_000_000
)

// Text returns the page as readable UTF-8: of HTML its article, or else all its visible text.
func (p *Page) Text() string {
	contentType := p.Headers["content-type"]
	mediaType, _, _ := mime.ParseMediaType(contentType)
	sniffed, _, _ := strings.Cut(http.DetectContentType(p.Raw), ";")
	mediaType = cmp.Or(mediaType, sniffed)

	text := ""
	binary := !strings.HasPrefix(mediaType, "text/") && !strings.HasPrefix(sniffed, "text/")
	if !binary {
		text = decode(p.Raw, contentType)
	}
	switch {
	case binary || strings.ContainsRune(text, 0):
		return fmt.Sprintf("[binary content: %s, %d bytes]", mediaType, len(p.Raw))
	case mediaType != "text/html" && mediaType != "application/xhtml+xml":
		return text
	}
	whole := scan(text)
	if whole.nesting <= maxNesting && whole.totalDepths <= maxTotalDepths {
		if found := article(text, p.URL); len(found) >= max(minArticleBytes, int(minArticleShare*float64(len(whole.text)))) {
			return found
		}
	}
	return whole.text
}

func decode(raw []byte, contentType string) string {
	// A guess rests on the first kilobyte alone, which is often plain ASCII.
	if encoding, _, certain := charset.DetermineEncoding(raw, contentType); certain || !utf8.Valid(raw) {
		if decoded, err := encoding.NewDecoder().Bytes(raw); err == nil {
			raw = decoded
		}
	}
	return strings.TrimPrefix(strings.ToValidUTF8(string(raw), "\uFFFD"), "\uFEFF")
}

// article returns "" if there is none.
func article(source, address string) string {
	document, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return ""
	}
	for _, node := range slices.Collect(document.Descendants()) {
		if node.Type == html.ElementNode && unseenTags[node.Data] {
			node.Parent.RemoveChild(node)
		}
	}
	base, _ := url.Parse(address)
	parser := readability.NewParser()
	found, err := parser.ParseAndMutate(document, base)
	var text strings.Builder
	if err != nil || found.RenderText(&text) != nil {
		return ""
	}
	return strings.TrimSpace(found.Title() + "\n\n" + strings.TrimSpace(text.String()))
}
