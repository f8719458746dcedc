package console

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/xuri/excelize/v2"

	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const countsPeople = `schema(city, [field(people, cited(integer), required, "")]).
agent_main(City) :- param(site, Site), format(string(Page), "~w/~w", [Site, City]), exec(url_fetch(Page), _),
    task("Count <{City}> in Facts.", schema(city, Facts)), answer(Facts).`

func TestABatchsPage(t *testing.T) {
	w := e2e.NewWorld(t).With(e2e.AdmitSites)
	w.Configure("prices:\n  scripted: {input: 1000, output: 1000}")
	site := w.Site(func(out http.ResponseWriter, in *http.Request) {
		city, _ := strconv.Atoi(in.URL.Path[1:])
		fmt.Fprintf(out, "The census of city %d. It has %d people in all. A later count gives %d people in all.", city, 5*city, 7*city)
	})
	var isLater atomic.Bool
	release := make(chan bool)
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		city, _ := strconv.Atoi(e2e.Subject(r))
		people := 5 * city
		if isLater.Load() {
			people = 7 * city
		}
		reply := modeltest.Finish(fmt.Sprintf(`"Facts":{"people":{"value":%d,"quote":"%[1]d people in all","source":"%s/%d"}}`, people, site, city))
		switch {
		case city == 3 && !isLater.Load():
			return modeltest.Say("", "finish", `{"success":false,"reason":"the census is closed"}`)
		case city == 4:
			return modeltest.Once(release, reply)
		}
		return reply
	})
	w.Batch("cities", countsPeople, e2e.Cities(5), "--param", "site="+site, "--concurrency", "1", "--budget-cost", "3", "--detach").Exits(0)
	p := signedIn(w)
	// A run's address leads to the batch of that id.
	p.visit("run?id=cities")
	const statuses, cited = ".state .status", ".cited"
	p.reads(statuses, "completed|completed|failed|running|pending")

	p.press("Pause")
	p.reads("h1 .status", "paused")
	close(release)
	p.reads(statuses, "completed|completed|failed|completed|pending")
	p.press("Resume")
	p.Shows("4 of 5 completed", "0.15 of a budget of 3.00 (5%)", "the census is closed")
	p.holds(`document.querySelector(".plot polyline").points.length > 2 && document.querySelector(".plot line")`)

	// Numbers are sorted as numbers, and a row without one comes last.
	p.click("th a", "people")
	p.holds(`document.querySelector("[aria-sort=ascending]").innerText.startsWith("people")`)
	p.click("th a", "people")
	p.reads("tbody th", "5|4|2|1|3")
	p.holds(`document.readyState === "complete"`)
	// The driver types the slash too, though the page has taken that key.
	p.keys("/" + kb.Backspace + "closed" + kb.Enter)
	p.reads("tbody th", "3")
	p.fill("#search", " nowhere"+kb.Enter)
	p.Shows("No row matches")
	p.press("4 completed")
	p.reads(cited, "25|20|10|5")

	p.click(cited, "10")
	p.reads("#panel mark", "10 people in all")
	p.Shows("The census of city 2. It has 10 people in all. A later count gives 14", "The quote is in the source")
	p.keys(kb.Escape)
	p.holds(`!document.querySelector("#panel").open`)

	workbook, err := excelize.OpenReader(bytes.NewReader(p.download("Download xlsx", "cities.xlsx")))
	w.Must(err)
	lines, err := workbook.GetRows(workbook.GetSheetName(0))
	w.Must(err)
	w.RequireMentions("the sheet", fmt.Sprint(lines), "people people_source people_quote", "[3 failed", "[5 completed  25 "+site+"/5 25 people in all")

	p.press("See what went wrong")
	p.Shows("Why rows failed", "1 row: 3", "the census is closed")
	isLater.Store(true)
	p.visit("batch?id=cities")
	p.press("Retry failed rows")
	p.reads(cited, "5|10|21|20|25")

	// The ticks last while other rows are looked at.
	p.click("#tick-1", "")
	p.visit("batch?id=cities&q=5")
	p.click("#tick-5", "")
	e2e.Equal(w, "the rows to redo", browser.Eval[string](p.Tab, `document.querySelector("#rows").value`), "1,5")
	calls := w.ModelCalls()
	p.press("Redo rows")
	p.reads(cited, "7|10|21|20|35")
	e2e.Equal(w, "the calls of the redone rows", w.ModelCalls()-calls, 2)

	fork := p.id()
	p.click("tbody th a", "2")
	p.reads(".heading .facts span", "skill.dml|row 2|scripted|from cities@2")
	p.visit("batch?page=9&id=" + fork)
	p.press("Compare")
	p.Shows("Rows to look at in people")
	p.reads("section:last-of-type tbody :is(th, td)", "1|1|changed|5|7|5|5|changed|25|35")
	p.visit("compare?id=cities&with=mistyped")
	p.Shows("There is no batch mistyped", "Choose a batch to compare with")
	p.click(".files a", "skill-")
	p.reads("section:last-of-type tbody :is(th, td)", "1|1|changed|7|5|5|5|changed|35|25")
}

func TestABatchIsCancelledAndGivenALargerBudget(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"r"`)))
	p := signedIn(w)

	w.Batch("asking", asks, "Question\nWho?\nWhy?", "--detach").Exits(0)
	p.visit("batch?id=asking")
	p.Shows("Review 2 waiting rows")
	p.press("Cancel")
	p.reads(".status, .legend", "cancelled|2 cancelled|cancelled|cancelled")

	const claims = `agent_main(City) :- prompt("{City} in R", string(_R)),
		atom_json_dict('{"size": {"value": "r", "source": "https://made-up.example", "quote": "words that nobody read"}}', Claim, []), answer(Claim).`
	w.Batch("tight", claims, e2e.Cities(2), "--concurrency", "1", "--budget-calls", "1").Exits(1)
	p.visit("batch?id=tight")
	p.Shows("1 of a budget of 1 model calls (100%)")
	p.fill("#budget", "5")
	p.click("#controls button", "")
	p.Shows("2 of 2 completed", "2 of a budget of 5 model calls")

	// A skill can write what looks like a citation.
	p.click(".cited", "r")
	p.Shows("nothing vouches for this quote", "words that nobody read")
}
