package durableclause_test

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
)

func TestATranscriptHasTheCallsThatWereInFlightWhenTheRunEnded(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`
		agent_main :- user("Keep this."), pmap(item, [ask, spin], _).
		item(ask, Text) :- task("In flight. Store it in Text.", string(Text)).
		item(spin, _) :- get_time(_), repeat, fail.`, durableclause.RunOptions{Gas: 100_000})
	_, err := run.Result(p.ctx)
	p.says(err, "gas")

	var asked []string
	for turn, err := range run.Transcript(p.ctx) {
		p.must(err)
		asked = append(asked, turn.Call.Conversation.Last.Content)
	}
	equal(p, "the transcript has the call", len(asked) == 1 && strings.Contains(asked[0], "In flight"), true)
	equal(p, "the messages in memory", len(must(run.Memory(p.ctx))), 1)
}
