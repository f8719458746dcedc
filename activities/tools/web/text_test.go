package web

import (
	"strings"
	"testing"
)

func textOf(contentType, raw string) string {
	return (&Page{Headers: map[string]string{"content-type": contentType}, URL: "http://site.test/", Raw: []byte(raw)}).Text()
}

func TestText(t *testing.T) {
	padding := strings.Repeat("a", 2000)
	for name, c := range map[string]struct{ contentType, raw, want string }{
		"small page":      {"text/html", "<title>Hi</title><style>p{}</style><script>go()</script><p>one <b>t</b>wo\n&amp; three<li>four", "Hi\none two & three\nfour"},
		"only a script":   {"text/html", "<script/>go()</script><template><p>later</p></template>", ""},
		"table":           {"text/html", "<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"},
		"sniffed":         {"", "<html><p>hello", "hello"},
		"deep":            {"text/html", strings.Repeat("<div>", 100_000) + "bottom<script>go()</script>", "bottom"},
		"JSON":            {"application/json", `{"a": "<b>é"}`, `{"a": "<b>é"}`},
		"late UTF-8":      {"text/plain", padding + "é", padding + "é"},
		"header charset":  {"text/plain; charset=shift_jis", strings.Repeat("\x93\xfa\x96\x7b", 5000), strings.Repeat("日本", 5000)},
		"meta charset":    {"text/html", "<meta charset=koi8-r><p>\xc4\xc1", "да"},
		"byte order mark": {"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		"empty":           {"", "", ""},
		"image":           {"image/png", "\x89PNG\r\n\x1a\n", "[binary content: image/png, 8 bytes]"},
		"mislabelled":     {"text/plain", "\x00\x01", "[binary content: text/plain, 2 bytes]"},
	} {
		if got := textOf(c.contentType, c.raw); got != c.want {
			t.Errorf("%s: got %.80q, want %.80q", name, got, c.want)
		}
	}
}

func TestAnArticleLosesWhatSurroundsIt(t *testing.T) {
	got := textOf("text/html", `<title>Tides</title><nav><a href="/">Menu</a></nav><article><style>p{}</style><script>go()</script>`+
		strings.Repeat("<p>The moon pulls at the sea, and the sea, being patient, follows it twice a day.</p>", 20)+`</article><footer>Imprint</footer>`)
	if !strings.HasPrefix(got, "Tides\n\nThe moon pulls") || !strings.HasSuffix(got, "a day.") || strings.Count(got, "moon") != 20 {
		t.Errorf("got %q", got)
	}
}
