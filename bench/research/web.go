package research

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/durableclause/durableclause/bench/sample"
)

// Web serves the sites of all firms on loopback.
type Web struct {
	*httptest.Server
	week atomic.Int64
}

// StartWeb starts it in week 0. Close it when done.
func StartWeb() *Web {
	w := &Web{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{firm}/{page}", w.serve)
	w.Server = httptest.NewServer(routes)
	return w
}

// SetWeek has the pages say what they do in that week.
func (w *Web) SetWeek(week int) { w.week.Store(int64(week)) }

func (w *Web) serve(response http.ResponseWriter, request *http.Request) {
	number, err := strconv.Atoi(request.PathValue("firm"))
	content := firm(number).page(pageKind(request.PathValue("page")), int(w.week.Load()))
	if err != nil || content == "" {
		http.NotFound(response, request)
		return
	}
	_, _ = io.WriteString(response, content) // The server tells the type from the content.
}

// page returns "" if there is no such page.
func (f firm) page(kind pageKind, week int) string {
	// A change to a page without facts rewrites its text.
	wording := fmt.Sprint(kind, f.revision(kind, week))
	switch kind {
	case homePage:
		return f.html("Welcome", f.paragraphs(wording, 3000))
	case investorsPage:
		return f.html("Investors", f.paragraphs(wording, 2000)+f.link("Annual report", reportPage))
	case newsPage:
		var items strings.Builder
		for _, headline := range f.headlines(week) {
			items.WriteString("<h2>" + headline + "</h2>" + f.paragraphs(headline, 500))
		}
		return f.html("News", items.String())
	case reportPage:
		return f.report(week)
	}
	return ""
}

func (f firm) link(text string, to pageKind) string {
	return fmt.Sprintf(`<a href="%s">%s</a> `, f.path(to), text)
}

func (f firm) html(title, body string) string {
	menu := f.link("Home", homePage) + f.link("Investors", investorsPage) + f.link("News", newsPage)
	return fmt.Sprintf("<!doctype html><html><title>%[1]s</title><nav>%[2]s</nav><main><h1>%[3]s: %[1]s</h1>%[4]s</main></html>", title, menu, f.name(), body)
}

// sentences returns about so many bytes of them.
func (f firm) sentences(topic string, size int) []string {
	return strings.Split(strings.ReplaceAll(sample.Prose(seedOf(f.name()+topic), size), ". ", ".\n"), "\n")
}

func (f firm) paragraphs(topic string, size int) string {
	return paragraphsOf(f.sentences(topic, size))
}

func paragraphsOf(sentences []string) string {
	var html strings.Builder
	for paragraph := range slices.Chunk(sentences, 6) {
		html.WriteString("<p>" + strings.Join(paragraph, " ") + "</p>")
	}
	return html.String()
}

// report has 15 to 60 KB of text, with the figures anywhere in it.
func (f firm) report(week int) string {
	lines := f.sentences("report", 15_000+f.draw("size of the report", 45_000))
	lines = slices.Insert(lines, f.draw("place of the figures", len(lines)),
		fmt.Sprintf(revenueSentence, f.revenue(week)),
		fmt.Sprintf(headCountSentence, f.headCount()),
		fmt.Sprintf(fullTimeSentence, f.fullTimeStaff()))
	if f.hasPDF() {
		return sample.PDF(slices.Collect(slices.Chunk(lines, sample.PDFLines)))
	}
	return f.html("Annual report", paragraphsOf(lines))
}
