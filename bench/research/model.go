package research

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/bench/sample"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

// Model does the job from what a request says, and knows nothing else of the web. Like a real model, it words
// its answer anew whenever its instructions, the pages or the earlier answers differ at all.
func Model(c billing.Conversation) billing.Reply {
	r := reading{Conversation: c}
	for _, result := range c.Results() {
		var read part
		if err := json.Unmarshal([]byte(result), &read); err != nil || read.Status != http.StatusOK {
			return refuse("a page could not be read: " + result)
		}
		r.parts = append(r.parts, read)
	}
	// A request may split a prompt into blocks, or have earlier prompts before it.
	r.asked = strings.Join(c.Texts(billing.User), "")
	switch {
	case strings.Contains(r.asked, "Store it in Rating."):
		return r.rate()
	case strings.Contains(r.asked, "Store it in Event."):
		return r.findEvent()
	}
	return r.findProfile()
}

// part is a result of read_page.
type part struct {
	URL, Text  string
	Status     int
	NextOffset *int `json:"next_offset"`
}

// reading is a request, with all that the user has said in it and the parts that this step has read.
type reading struct {
	billing.Conversation
	asked string
	parts []part
}

var (
	startPattern     = regexp.MustCompile(`Start at (\S+)`)
	newsPattern      = regexp.MustCompile(`Read the news of .* at (http\S+)`)
	summaryPattern   = regexp.MustCompile(`"summary": ?"([^"]*)"`)
	headlinePattern  = regexp.MustCompile(`(?m)^## (.*)$`)
	investorsLink    = linkPattern("Investors")
	newsLink         = linkPattern("News")
	reportLink       = linkPattern("Annual report")
	revenuePattern   = figurePattern(revenueSentence)
	headCountPattern = figurePattern(headCountSentence)
	fullTimePattern  = figurePattern(fullTimeSentence)
)

func linkPattern(text string) *regexp.Regexp {
	return regexp.MustCompile(`\[` + text + `\]\(([^)]+)\)`)
}

func figurePattern(sentence string) *regexp.Regexp {
	return regexp.MustCompile(strings.Replace(regexp.QuoteMeta(sentence), "%d", `(\d+)`, 1))
}

// find returns the pattern's group, or "".
func find(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func findFigure(pattern *regexp.Regexp, parts []part) (_ cited[int], isFound bool) {
	for _, read := range parts {
		if value, err := strconv.Atoi(find(pattern, read.Text)); err == nil {
			return cited[int]{Value: value, Quote: pattern.FindString(read.Text), Source: read.URL}, true
		}
	}
	return cited[int]{}, false
}

func (r reading) findProfile() billing.Reply {
	switch len(r.parts) {
	case 0:
		return readPage(find(startPattern, r.asked), 0)
	case 1:
		return readPage(find(investorsLink, r.parts[0].Text), 0)
	case 2:
		return readPage(find(reportLink, r.parts[1].Text), 0)
	}
	staffPattern := headCountPattern
	if strings.Contains(r.asked, firstEdit) {
		staffPattern = fullTimePattern
	}
	revenue, hasRevenue := findFigure(revenuePattern, r.parts)
	employees, hasEmployees := findFigure(staffPattern, r.parts)
	last := r.parts[len(r.parts)-1]
	switch {
	case hasRevenue && hasEmployees:
		summary := sample.Prose(seedOf(r.parts[0].Text+r.parts[1].Text+revenue.Quote+employees.Quote), 400)
		return finish(r, "Profile", profile{Summary: summary, Revenue: revenue, Employees: employees, NewsPage: find(newsLink, r.parts[0].Text)})
	case last.NextOffset == nil:
		return refuse("the report lacks the figures")
	}
	return readPage(last.URL, *last.NextOffset)
}

func (r reading) findEvent() billing.Reply {
	if len(r.parts) == 0 {
		return readPage(find(newsPattern, r.asked), 0)
	}
	news := r.parts[0]
	isEdited := strings.Contains(r.asked, secondEdit)
	summary := find(summaryPattern, r.asked+strings.Join(r.Texts(billing.Assistant), ""))
	for _, match := range headlinePattern.FindAllStringSubmatch(news.Text, -1) {
		headline := match[1]
		if isEdited && !isNoAppointment(headline) {
			continue
		}
		meaning := sample.Prose(seedOf(fmt.Sprint(isEdited, summary, news.Text)), 300)
		return finish(r, "Event", event{Headline: cited[string]{Value: headline, Quote: headline, Source: news.URL}, Meaning: meaning})
	}
	return refuse("the page has no news")
}

func (r reading) rate() billing.Reply {
	p, hasProfile := valueAfter[profile](r.asked, "\nProfile: ")
	e, hasEvent := valueAfter[event](r.asked, "\nEvent: ")
	if !hasProfile || !hasEvent {
		return refuse("the prompt lacks the earlier answers")
	}
	return finish(r, "Rating", rating{Score: scoreOf(p, e), Reason: sample.Prose(seedOf(p.Summary+e.Meaning), 300)})
}

func valueAfter[T profile | event](text, label string) (value T, isFound bool) {
	_, after, _ := strings.Cut(text, label)
	err := json.NewDecoder(strings.NewReader(after)).Decode(&value)
	return value, err == nil
}

// thinkAndCall thinks for 150 tokens, as the other benchmarks' replies do.
func thinkAndCall(tool, arguments string) billing.Reply {
	reply := billing.CallTool(tool, arguments)
	reply.Thinking = sample.Prose(seedOf(arguments), 600)
	return reply
}

func readPage(url string, offset int) billing.Reply {
	return thinkAndCall("read_page", fmt.Sprintf(`{"Url":%q,"Offset":%d}`, url, offset))
}

// finish says that it has succeeded only if its tool asks.
func finish[T profile | event | rating](r reading, name string, value T) billing.Reply {
	encoded, _ := json.Marshal(value) // These types always encode.
	arguments := fmt.Sprintf("%q:%s", name, encoded)
	if slices.ContainsFunc(r.Tools, func(tool billing.Tool) bool { return bytes.Contains(tool.Schema, []byte(`"success"`)) }) {
		arguments = `"success":true,` + arguments
	}
	return thinkAndCall("finish", "{"+arguments+"}")
}

func refuse(why string) billing.Reply {
	return billing.Reply{Failure: &billing.Failure{Status: http.StatusBadRequest, Message: why}}
}
