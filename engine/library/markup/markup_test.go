package markup_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestAFileIsReadThroughAnEffect(t *testing.T) {
	const source = `agent_main :- load_xml("feed.xml", [element(Name, _, _)], []), answer(Name).`
	did := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, script.InTurn(t, script.Value(`"<rss/>"`)))
	if did.String() != "rss" {
		t.Error(did)
	}
}

func TestARepairIsReportedWithItsLine(t *testing.T) {
	_, events := script.Eval(t, `agent_main :- load_xml(string("<a>\n<b>\n</a>"), _, []).`, engine.Inputs{})
	if len(events) != 1 || !strings.Contains(events[0].Content, `line 3 of the XML: Inserted omitted end-tag for "b"`) {
		t.Errorf("%+v", events)
	}
}

// FuzzMarkup checks that any text is read or refused, and that it survives being written as XML.
func FuzzMarkup(f *testing.F) {
	for _, seed := range []string{
		`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "<b/>&#38;"><!ATTLIST a c NMTOKENS "d e">]><a xmlns:p="u" p:q='&e;'>&e;<![CDATA[<]]><?p é?></a>`,
		`<!DOCTYPE html><title>é</title><table><td a b=c>1<td>&nbsp;</p><script>a<b</script>`, `<a é="`, "<a\x00></é",
	} {
		f.Add(seed)
	}
	const source = `
		attempt(Goal) :- catch(Goal, error(_, _), fail).
		written(DOM, Text) :- with_output_to(string(Text), xml_write(DOM, [header(false), layout(false)])).
		agent_main(Text) :-
			forall(member(Dialect, [html, sgml, xmlns]),
			       ignore(attempt((load_structure(string(Text), DOM, [dialect(Dialect), syntax_errors(quiet)]), written(DOM, _))))),
			Plain = element(a, [b=Text], [Text, "."]),
			written(Plain, XML),
			load_xml(string(XML), [element(a, [b=Text], [Content])], [max_errors(0), cdata(string), attribute_value(string)]),
			string_concat(Text, ".", Content),
			answer(ok).`
	f.Fuzz(func(t *testing.T, text string) {
		outcome, _ := script.Eval(t, source, engine.Inputs{Args: []json.RawMessage{jsonterm.Quote(text)}})
		if outcome.Answer == nil {
			t.Fatalf("%q: %s", text, outcome.Error)
		}
	})
}
