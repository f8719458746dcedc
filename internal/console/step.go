package console

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

type stepDetailView struct {
	access
	Run string
	durableclause.StepDetail
	// Earlier are the messages of the prompt before Latest, which are those that the model had not seen yet.
	Earlier, Latest []effect.Message
}

func serveStep(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	run, err := v.run(ctx)
	if err != nil {
		return err
	}
	view := stepDetailView{access: v.access(), Run: run.ID}
	view.StepDetail, err = run.Step(ctx, v.number("step"))
	if err != nil {
		return err
	}
	view.SourceLine = strings.TrimSpace(view.SourceLine)
	firstNew := 0
	for i, message := range view.Prompt {
		if message.Role == effect.Assistant || message.Role == effect.System {
			firstNew = i + 1
		}
	}
	view.Earlier = view.Prompt[:firstNew]
	view.Latest = view.Prompt[firstNew:]
	return v.render(page{Template: "step", Title: fmt.Sprintf("Step %d of %s", view.Number, run.ID), Section: "runs"}, view)
}

type outputView struct {
	Run, Text string
	IsCut     bool
}

// serveOutput shows the end of what a skill has given to output/1, which a question may be about.
func serveOutput(v *visit) error {
	const longest = 100_000
	ctx, cancel := v.pageContext()
	defer cancel()
	run, err := v.run(ctx)
	if err != nil {
		return err
	}
	events, err := run.Story(ctx, 0)
	if err != nil {
		return err
	}
	var lines []string
	for _, e := range events {
		if e.Type == event.Output {
			lines = append(lines, e.Content)
		}
	}
	text := strings.Join(lines, "\n")
	view := outputView{Run: run.ID, Text: strings.ToValidUTF8(text[max(len(text)-longest, 0):], ""), IsCut: len(text) > longest}
	return v.render(page{Template: "output", Title: "The output of " + run.ID, Section: "runs"}, view)
}
