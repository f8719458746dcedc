package durableclause_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

func (p *program) eventually(what string, holds func() bool) {
	p.Helper()
	for !holds() {
		if p.ctx.Err() != nil {
			p.Fatal("gave up waiting for " + what)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (p *program) idsFor(filter durableclause.Filter) (ids []string) {
	p.Helper()
	for summary, err := range p.client.List(p.ctx, filter) {
		p.must(err)
		ids = append(ids, summary.ID)
	}
	slices.Sort(ids)
	return ids
}

func TestAnyTextIsTextInAFilter(t *testing.T) {
	p := newProgram(t, true)
	p.config.Client.TaskQueue = `a "queue" \ 'of its own'`
	p.client = p.dial()
	texts := []string{`27" screens`, `27"`, `C:\new`, `C:\\new\`, `it's`, `'quoted'`, `quoted`, `Quoted`, `why?`, `50%_"`, `I♡NY`, `x' OR 'a'='a`, `" OR "quoted`}
	for i, text := range texts {
		input := must(p.client.NewInput(durableclause.Source(`agent_main.`), durableclause.RunOptions{Labels: []string{t.Name(), text}}))
		input.Skill.Name = text + ".dml"
		input.Job.Batch = text
		options := client.StartWorkflowOptions{
			ID: fmt.Sprint("filtered-", i), TaskQueue: p.config.Client.TaskQueue, TypedSearchAttributes: temporal.NewSearchAttributes(input.SearchAttributes()...),
		}
		must(p.client.Temporal().ExecuteWorkflow(p.ctx, options, api.RunName, input))
	}
	p.eventually("the index", func() bool {
		return len(p.idsFor(durableclause.Filter{Kind: durableclause.RunKind, Labels: []string{t.Name()}})) == len(texts)
	})
	for i, text := range texts {
		for _, filter := range []durableclause.Filter{{Labels: []string{text}}, {Skill: text}, {Batch: text}} {
			filter.Kind = durableclause.RunKind
			equal(p, fmt.Sprintf("the list for %+v", filter), strings.Join(p.idsFor(filter), " "), fmt.Sprint("filtered-", i))
			equal(p, fmt.Sprintf("the count for %+v", filter), must(p.client.Count(p.ctx, filter)), 1)
		}
	}
	for _, text := range []string{`"`, `\`, `'`, "\x00", "\xff", "a\nb"} {
		equal(p, fmt.Sprintf("runs for %q", text), len(p.idsFor(durableclause.Filter{Schedule: text, Skill: text, Labels: []string{text}})), 0)
	}
}
