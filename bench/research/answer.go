package research

import (
	"fmt"
	"slices"
	"strings"
)

// Answer is a row of the finished sheet.
type Answer struct {
	Profile profile `json:"profile"`
	Event   event   `json:"event"`
	Rating  rating  `json:"rating"`
}

type profile struct {
	Summary   string     `json:"summary"`
	Revenue   cited[int] `json:"revenue"`
	Employees cited[int] `json:"employees"`
	NewsPage  string     `json:"news_page"`
}

type event struct {
	Headline cited[string] `json:"headline"`
	Meaning  string        `json:"meaning"`
}

type rating struct {
	Score  int    `json:"score"`
	Reason string `json:"reason"`
}

type cited[T int | string] struct {
	Value  T      `json:"value"`
	Quote  string `json:"quote"`
	Source string `json:"source"`
}

func scoreOf(p profile, e event) int {
	return 1 + draw(fmt.Sprint(p.Revenue.Value, p.Employees.Value, e.Headline.Value), 10)
}

func isNoAppointment(headline string) bool { return !strings.Contains(headline, "appoints") }

// truth returns a row's answer from the facts, without reading a page. It lacks the model's own words.
func (w *Web) truth(p Phase, f firm) (a Answer) {
	figure := func(sentence string, value int) cited[int] {
		return cited[int]{Value: value, Quote: fmt.Sprintf(sentence, value), Source: w.URL + f.path(reportPage)}
	}
	a.Profile.NewsPage = w.URL + f.path(newsPage)
	a.Profile.Revenue = figure(revenueSentence, f.revenue(p.Week))
	a.Profile.Employees = figure(headCountSentence, f.headCount())
	if p.Edits >= 1 {
		a.Profile.Employees = figure(fullTimeSentence, f.fullTimeStaff())
	}
	headlines := f.headlines(p.Week)
	if p.Edits >= 2 {
		headlines = headlines[slices.IndexFunc(headlines, isNoAppointment):]
	}
	a.Event.Headline = cited[string]{Value: headlines[0], Quote: headlines[0], Source: a.Profile.NewsPage}
	a.Rating.Score = scoreOf(a.Profile, a.Event)
	return a
}

// CountWrong returns how many rows are missing, are extra, or have a value, quote or source that the web does not bear out.
func (w *Web) CountWrong(p Phase, sheet []Answer) int {
	var facts, truths []Answer
	for _, answer := range sheet {
		answer.Profile.Summary = ""
		answer.Event.Meaning = ""
		answer.Rating.Reason = ""
		facts = append(facts, answer)
	}
	for row := range p.Rows {
		truths = append(truths, w.truth(p, firm(row)))
	}
	return CountDifferent(facts, truths)
}

// CountDifferent returns in how many rows two sheets differ, if only by a word.
func CountDifferent(a, b []Answer) int {
	count := max(len(a), len(b))
	for row := range min(len(a), len(b)) {
		if a[row] == b[row] {
			count--
		}
	}
	return count
}
