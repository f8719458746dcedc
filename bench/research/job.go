// Package research is the world of the benchmark's group of that name: one job, a month of changes to it, the web
// that it reads, a scripted model that does its work, and the answers that it should come to.
package research

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/bench/peer"
)

// Phase is one time that the job is run over its sheet.
type Phase struct {
	Name string
	Rows int
	// Edits counts those that have been made to the prompts.
	Edits int
	// Week is 0 until the job is on its schedule. Pages change before each later one.
	Week int
	// IsTrial says that a person waits for the result, so that its calls are never deferred.
	IsTrial bool
}

// Month returns the phases of a job of so many rows. The pilot, and each week's new rows, are a fiftieth of them.
func Month(rows int) []Phase {
	few := max(rows/50, 1)
	month := []Phase{
		{Name: "pilot", Rows: few, IsTrial: true},
		{Name: "first-edit", Rows: few, Edits: 1, IsTrial: true},
		{Name: "all-rows", Rows: rows, Edits: 1},
		{Name: "second-edit", Rows: rows, Edits: 2},
	}
	for week := 1; week <= 4; week++ {
		month = append(month, Phase{Name: fmt.Sprint("week-", week), Rows: rows + week*few, Edits: 2, Week: week})
	}
	return month
}

// The edits each add a sentence that changes what the right answer is.
const (
	firstEdit  = "Count employees as full-time equivalents."
	secondEdit = "Pass over appointments of people."
)

const rules = `You are a careful researcher who profiles companies for a lender. Report only what your sources say, and leave out what they do not.
Use the company's own site and reports, and no other source. Follow the links that a page gives you, and never guess an address.
Take figures from the latest annual report, for the whole group and the whole year. If a figure has been restated, give the restated one.
Give amounts in millions of the currency that the company reports in, and do not convert them. Do not add up or estimate a figure that the report does not state.
A long document comes in parts. Read on until you have found what you need, and no further.
For each figure, quote the sentence that states it, word for word, and name the address that you read it at.
Write in plain English, in the present tense, and without praise. A reader should be able to check each sentence against your sources.`

// Prompts returns the job's words in this phase.
func (p Phase) Prompts() peer.Prompts {
	prompts := peer.Prompts{
		System:   rules,
		ReadPage: "Read a web page, PDF or other document. Offset is 0, or the next_offset of the part before.",
		Profile: "Profile {Company}. Start at {Website} and follow its links to the latest annual report. " +
			"Give a summary of what it does, its revenue, its employees and the address of its news page. Store it in Profile.",
		Event: "Read the news of {Company} at {Profile.news_page} and give the headline of the latest event, " +
			"and what that means for a company like this. Store it in Event.",
		Rating: "Rate this company as a borrower, with a score from 1 to 10 and a reason. Store it in Rating.\nProfile: {Profile}\nEvent: {Event}",
	}
	if p.Edits >= 1 {
		prompts.Profile += " " + firstEdit
	}
	if p.Edits >= 2 {
		prompts.Event += " " + secondEdit
	}
	return prompts
}

const skill = `
schema(profile, [
    field(summary, string, required),
    field(revenue, cited(integer), required),
    field(employees, cited(integer), required),
    field(news_page, string, required)
]).
schema(event, [field(headline, cited(string), required), field(meaning, string, required)]).
schema(rating, [field(score, integer, required), field(reason, string, required)]).

tool(read_page(Url, Offset, Page), %q, [string, integer]) :-
    exec(url_fetch(url: Url, offset: Offset), Fetched),
    json_get(Fetched, next_offset, null, Next),
    Page = _{url: Fetched.url, status: Fetched.status, text: Fetched.body, next_offset: Next}.

agent_main(Company, Website) :-
    system(%q),
    task(%q, schema(profile, Profile)),
    task(%q, schema(event, Event)),
    prompt(%q, schema(rating, Rating)),
    answer(_{profile: Profile, event: Event, rating: Rating}).
`

// Skill returns the job in DML.
func (p Phase) Skill() string {
	prompts := p.Prompts()
	return fmt.Sprintf(skill, prompts.ReadPage, prompts.System, prompts.Profile, prompts.Event, prompts.Rating)
}

// Input returns a row of the sheet, counted from 0.
func (w *Web) Input(p Phase, row int) peer.Row {
	return peer.Row{Company: firm(row).name(), Website: w.URL + firm(row).path(homePage), Prompts: p.Prompts()}
}

// CSV returns the sheet.
func (w *Web) CSV(p Phase) string {
	var sheet strings.Builder
	sheet.WriteString("company,website\n")
	for row := range p.Rows {
		input := w.Input(p, row)
		fmt.Fprintf(&sheet, "%s,%s\n", input.Company, input.Website)
	}
	return sheet.String()
}
