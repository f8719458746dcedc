package dml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
)

const firmSchema = `schema(firm, [field(stage, enum([seed, "Growth", 3]), optional, "How far it has come."), field(founded, date, optional),
		field(revenue, cited(number), optional, "In million EUR."), field(sites, list(cited(string)), default([]))]).
	profile(Firm) :- prompt("Store it in Firm.", schema(firm, Firm)).
	open(Url) :- exec(url_fetch(Url), _).
	`

var aboutPage = script.Value(`{"url":"https://a.test/about","title":"About","body":"Last year, **revenue** rose\n to 41 million. It has a yard in Oslo."}`)

func claim(value, quote, source string) string {
	return fmt.Sprintf(`{"value":%s,"quote":%q,"source":%q}`, value, quote, source)
}

func revenue(quote, source string) effect.Result {
	return script.Finish(`"Firm":{"revenue":` + claim("41", quote, source) + `}`)
}

func lastTold(request *effect.Request) string { return request.Model.Conversation.Last.Content }

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s\nlacks %s", text, part)
		}
	}
}

func TestBadQuotesGoBackToTheModelTogether(t *testing.T) {
	did := play(t, firmSchema+`agent_main :- open("http://short.test/1"), profile(F), answer(F.revenue).`,
		`{"quote":"revenue rose to 41 million","source":"https://a.test/about","value":41}`, aboutPage,
		script.Finish(`"Firm":{"revenue":`+claim("90", "revenue rose to 90 million", "https://a.test/about")+
			`,"sites":[`+claim(`"Oslo"`, "It has a yard in Oslo", "https://b.test")+`]}`),
		script.Finish(`"Firm":{"revenue":{"Value":"41","quote":" revenue rose to 41 million","source":"a.test/about/","verified":true}}`))
	wantIn(t, lastTold(did.Requests[2]), "Firm.revenue: the source does not have", "rose to 41 million", "Firm.sites[0]: the quote is not from")
}

func TestAnInventedQuoteIsNeverAnAnswer(t *testing.T) {
	results := []effect.Result{script.Value(`"1. Firm\n https://a.test/about\n revenue rose to 41 million"`)}
	for range 6 {
		results = append(results, revenue("revenue rose to 41 million", "https://a.test/about"))
	}
	did := play(t, firmSchema+`agent_main :- exec(web_search(firm), _), profile(F), answer(F).`, "error: the skill failed", results...)
	wantIn(t, did.Error, "has not been read")
}

func TestWhatCountsAsASource(t *testing.T) {
	const quote = "revenue rose to 41 million"
	document := script.Value(`{"body":"Its revenue rose to 41 million."}`)
	text := script.Value(`"Its revenue rose to 41 million."`)
	saved := script.Value(`{"url":"https://a.test/r.pdf","file_path":"r.pdf"}`)
	const download = `exec(url_fetch(url: "https://a.test/r.pdf", save_to: "r.pdf"), _), `
	for name, c := range map[string]struct {
		reads, source string
		results       []effect.Result
		isSource      bool
	}{
		"the address that was asked for": {`open("http://short.test/1")`, "http://short.test/1", []effect.Result{aboutPage}, true},
		"another branch":                 {`pmap([U, ok]>>open(U), ["https://a.test/about"], _)`, "https://a.test/about", []effect.Result{aboutPage, {}}, true},
		"what backtracking has undone":   {`\+ \+ open("https://a.test/about")`, "https://a.test/about", []effect.Result{aboutPage}, true},
		"a document":                     {`exec(read_document("r.pdf"), _)`, "/workspace/r.pdf", []effect.Result{document}, true},
		"a file":                         {`read_file("r.txt", _)`, "r.txt", []effect.Result{text}, true},
		"a saved page":                   {download + `exec(read_document("r.pdf"), _)`, "https://a.test/r.pdf", []effect.Result{saved, document}, true},
		"two parts": {`open("https://a.test"), exec(url_fetch(url: "https://a.test", offset: 13), _)`, "https://a.test",
			[]effect.Result{script.Value(`{"body":"revenue rose ","next_offset":13}`), script.Value(`{"body":"to 41 million"}`)}, true},
		"a saved page after a command": {download + `exec(bash(sed), _), exec(read_document("r.pdf"), _)`, "https://a.test/r.pdf",
			[]effect.Result{saved, script.Value(`{"exitCode":0}`), document}, false},
		"a saved page that is overwritten": {download + `exec(write_file("r.pdf", x), _), exec(read_document("r.pdf"), _)`, "https://a.test/r.pdf",
			[]effect.Result{saved, script.Value(`{}`), document}, false},
		"an error page":   {`open("https://a.test")`, "https://a.test", []effect.Result{script.Value(`{"status":404,"body":"revenue rose to 41 million"}`)}, false},
		"its own notes":   {`write_file("a", x), copy_file("a", "r.txt"), read_file("r.txt", _)`, "r.txt", []effect.Result{{}, {}, text}, false},
		"another tool":    {`exec(notes_get(url: "https://a.test/about"), _)`, "https://a.test/about", []effect.Result{aboutPage}, false},
		"its task's text": {`user("revenue rose to 41 million")`, "the task", nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			results := append(slices.Clone(c.results), revenue(quote, c.source))
			if !c.isSource {
				results = append(results, script.Calls("finish", `{"success":false}`))
			}
			play(t, firmSchema+`agent_main :- `+c.reads+`, ( profile(_) -> answer(true) ; answer(false) ).`, fmt.Sprint(c.isSource), results...)
		})
	}
}

func TestAnOptionalFieldMayBeLeftUnknown(t *testing.T) {
	for _, unknown := range []string{`null`, `"Unknown"`, `{}`, claim("null", "", ""), claim(`"unknown"`, "N/A", "")} {
		play(t, firmSchema+`agent_main :- profile(F), answer(F).`, `{"founded":null,"revenue":null,"sites":[],"stage":null}`,
			script.Finish(`"Firm":{"stage":"unknown","founded":"","revenue":`+unknown+`}`))
	}
	did := play(t, `schema(s, [field(n, cited(number), required), field(e, enum([unknown]), required)]). agent_main :- prompt("S", schema(s, _)).`,
		"error: the skill failed", script.Finish(`"Var":{"n":"unknown","e":"unknown"}`), script.Calls("finish", `{"success":false}`))
	wantIn(t, lastTold(did.Requests[1]), "lacks the required field n")
}

func TestNoValueIsDroppedAndNoQuoteUnchecked(t *testing.T) {
	did := play(t, firmSchema+`agent_main :- profile(F), answer(F).`, `{"revenue":null,"sites":[]}`,
		script.Finish(`"Firm":{"revenue":{"amount":41,"quote":"revenue rose to 41 million","source":"a.test"}}`),
		script.Finish(`"Firm":{"revenue":null,"Revenue":`+claim("90", "some invented words", "a.test")+`}`))
	wantIn(t, lastTold(did.Requests[1]), "lacks the required field value")
}

func TestChoicesDatesAndDescriptionsAreShownAndChecked(t *testing.T) {
	firm := func(stage, founded string) effect.Result {
		return script.Finish(fmt.Sprintf(`"Firm":{"stage":%s,"founded":%q}`, stage, founded))
	}
	did := play(t, firmSchema+`agent_main :- profile(F), format(string(S), "~q ~q", [F.stage, F.founded]), answer(S).`, `seed "2024-02-29"`,
		firm(`"late"`, "2024-02-29"), firm("3", "2023-02-29"), firm(`"growth"`, "spring 2024"), firm(`"SEED"`, "2024-02-29T08:00:00Z"))
	call := did.Requests[0].Model
	wantIn(t, string(call.Tools[0].Parameters), `"description":"How far it has come.","enum":["seed","Growth","3"]`, `"format":"date"`, "In million EUR. Leave it out", "word for word")
	wantIn(t, lastTold(did.Requests[1]), `Firm.stage must be one of`)
	wantIn(t, lastTold(did.Requests[2]), "Firm.founded must be a real date")
	wantIn(t, lastTold(did.Requests[3]), "Firm.founded must be a real date")
	if !strings.Contains(call.Signature, "In million EUR.") || strings.Contains(call.Signature, "word for word") {
		t.Errorf("a fingerprint must have the skill's words and not the engine's: %s", call.Signature)
	}
}

func TestTheNewTypesAsOutputs(t *testing.T) {
	const source = "https://a.test/about"
	yard := claim(`"Oslo"`, "a yard in Oslo", source)
	play(t, firmSchema+`agent_main :- open("https://a.test/about"),
		task("A B C D", cited(number(A)), cited(integer, B), list(cited(C)), enum([yes, no], D)), prompt("E", date(E)),
		C = [Site], answer([A.value, B.value, Site.value, D, E]).`, `[41,41,"Oslo","no","2024-01-31"]`, aboutPage,
		script.Finish(fmt.Sprintf(`"A":%s,"B":%[1]s,"C":[%s],"D":"no"`, claim(`"41"`, "revenue rose to 41 million", source), yard)),
		script.Finish(`"E":"2024-01-31"`))
}

func TestSchemaFillChecksQuotesToo(t *testing.T) {
	play(t, firmSchema+`agent_main :- schema_fill(firm, _{revenue: _{value: 1, quote: "revenue rose to 1 million", source: "a.test"}}, _).`,
		"error: schema error: firm.revenue")
}

func TestSourcesCountAsMemory(t *testing.T) {
	const reads = `agent_main :- forall(between(1, 100, N), exec(url_fetch(N), _)), answer(done).`
	page := func(request *effect.Request) effect.Result {
		return script.Value(fmt.Sprintf(`{"url":"https://a.test/%d","body":%q}`, request.Index, strings.Repeat("word ", 20_000)))
	}
	inputs := engine.Inputs{Memory: 8 << 20}
	plain := script.Drive(t, reads, inputs, engine.DefaultGas, page)
	wantIn(t, script.Drive(t, firmSchema+reads, inputs, engine.DefaultGas, page).String(), "Memory exhausted")
	inputs.KeepsSources = true
	if shown := script.Drive(t, reads, inputs, engine.DefaultGas, page); shown.String() != "done" || shown.Gas != plain.Gas {
		t.Errorf("keeping the sources to show them changed the run: %s, with %d gas for %d", shown, shown.Gas, plain.Gas)
	}
}
