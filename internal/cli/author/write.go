// Package author has the commands that write, check, try and serve skills.
package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// This file is what compile and plan share: a run in which a model makes a skill, and saving that.

type authorFlags struct {
	run           runflags.Flags
	attempts      int
	tools         []string
	resume        string
	json, verbose bool
}

func (f *authorFlags) add(command *cobra.Command) {
	f.run.AddForAuthor(command)
	flags := command.Flags()
	flags.IntVar(&f.attempts, "max-attempts", durableclause.DefaultMaxAttempts, "how many tries the model has")
	flags.StringArrayVar(&f.tools, "tool", nil, "also offer a `TOOL` that the worker lacks, as 'name(a, b): what it does'; may be repeated")
	flags.StringVar(&f.resume, "resume", "", "start nothing, and save the skill of the earlier run `ID`")
	flags.BoolVar(&f.json, "json", false, "print the whole result as JSON, in place of the file's name")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "also show each model call")
}

var toolForm = regexp.MustCompile(`(?s)^\s*([a-z]\w*)\s*(?:\(([\w\s,]*)\))?\s*(?::\s*(.*))?$`)

func (f *authorFlags) options(s settings.Settings, command string) (durableclause.CompileOptions, error) {
	var run durableclause.RunOptions
	f.run.Apply(&run)
	input, err := run.WithDefaults(stack.ModelDefaults(s)).ApplyTo(durableclause.Input{})
	options := durableclause.CompileOptions{Model: input.Model.Name, MaxAttempts: f.attempts, ToolsName: "--tool", Run: input}
	if err != nil {
		return options, err
	}
	if f.attempts < 1 || f.run.Changed("budget-calls") && run.Budget.Calls < 1 {
		return options, errors.New("--max-attempts and --budget-calls must be positive")
	}
	for _, tool := range f.tools {
		parts := toolForm.FindStringSubmatch(tool)
		if parts == nil {
			return options, fmt.Errorf("--tool %q is not of the form 'name(a, b): what it does'", tool)
		}
		parameters := strings.Fields(strings.ReplaceAll(parts[2], ",", " "))
		options.Tools = append(options.Tools, durableclause.ExtraTool{Name: parts[1], Parameters: parameters, Description: parts[3]})
	}
	if options.Model == "" {
		return options, stack.NoModelError(s, command)
	}
	return options, nil
}

// skillRequest describes one skill to be made.
type skillRequest struct {
	*authorFlags
	// command is compile or plan.
	command, text string
	audit         bool
	// path is where the skill goes. If that is taken, ifTaken says what to do; without one, a number is added to the name.
	path, ifTaken string
	start         func(*durableclause.Client, context.Context, string, durableclause.CompileOptions) (*durableclause.Run, error)
	collect       func(*durableclause.Run) (writtenSkill, error)
}

type writtenSkill struct {
	// File is empty for a skill that was not saved.
	File string `json:"file,omitempty"`
	durableclause.CompileResult
	Plan *durableclause.Plan `json:"plan,omitempty"`
}

func writeSkill(ctx context.Context, f *factory.Factory, request skillRequest) error {
	if err := request.tryPath(); err != nil {
		return err
	}
	finish := func(client *durableclause.Client, id string) error {
		f.Announce("Run", id, client.Options().Console.Run(id))
		skill, err := awaitSkill(ctx, f, client.Run(id), request)
		if err != nil {
			return err
		}
		return saveSkill(f, skill, request)
	}
	if request.resume != "" {
		return f.WithClient(ctx, func(client *durableclause.Client) error { return finish(client, request.resume) })
	}
	s, err := f.Settings()
	if err != nil {
		return err
	}
	options, err := request.options(s, request.command)
	options.Audit = request.audit
	if err == nil {
		err = options.Check(request.text)
	}
	if err != nil {
		return exit.Usage(err)
	}
	return f.StartWork(ctx, s, factory.Requirements{Model: options.Model, Tools: true}, func(client *durableclause.Client) (string, error) {
		run, err := request.start(client, ctx, request.text, options)
		if err != nil {
			return "", err
		}
		return run.ID, nil
	}, finish)
}

// tryPath finds out whether the skill can be saved, before anything is paid for.
func (request skillRequest) tryPath() (err error) {
	path := request.path
	if request.ifTaken == "" {
		path, err = createNumbered(path, "")
	} else {
		err = createFile(path, "")
	}
	if err != nil {
		return explainCreation(path, err, request.ifTaken)
	}
	return os.Remove(path)
}

func awaitSkill(ctx context.Context, f *factory.Factory, run *durableclause.Run, request skillRequest) (writtenSkill, error) {
	var state durableclause.State
	err := follow.Run(ctx, f, run, follow.Options{Verbose: request.verbose, SkipOutcome: true})
	if err == nil {
		state, err = run.Wait(ctx)
		err = follow.Stopped(ctx, run, err)
	}
	switch {
	case errors.Is(err, durableclause.ErrNotFound):
		return writtenSkill{}, err
	case err != nil:
		return writtenSkill{}, fmt.Errorf("%w\nTo save its skill, repeat this command with --resume %s", err, run.ID)
	case state.Status == event.Cancelled:
		return writtenSkill{}, exit.With(exit.Cancelled, errors.New(state.Error))
	case state.Status == event.Failed:
		return writtenSkill{}, fmt.Errorf("%s\nWhat was paid for is kept: %s goes on from there, and --resume with the new run's id saves the skill", state.Error, format.Command("retry", run.ID))
	}
	return request.collect(run)
}

func saveSkill(f *factory.Factory, skill writtenSkill, request skillRequest) error {
	var failure error
	if !skill.Valid {
		f.Screen.Line(terminal.Plain, strings.Join(skill.Errors, "\n"))
		failure = fmt.Errorf("no valid skill came of %s, so nothing was written", format.Plural(skill.Attempts, "attempt"))
		if skill.Plan == nil {
			failure = fmt.Errorf("%w; to fetch the last draft: %s", failure, format.Command("files", skill.Run, "--to", "DIR"))
		}
	} else if path, err := createNumbered(request.path, skill.DML); err != nil {
		failure = fmt.Errorf("%w\nThe skill is kept; to save it elsewhere, repeat this command with --resume %s", err, skill.Run)
	} else {
		if path != request.path && request.ifTaken != "" {
			f.Note(fmt.Sprintf("%s was made meanwhile, so the skill is in %s.", request.path, path))
		}
		skill.File = path
		skill.Rename(path)
		describeSkill(f, skill)
		if audit := skill.Analysis.Audit; audit != nil && !audit.Done {
			failure = fmt.Errorf("%s was written, but not audited", path)
		}
	}
	switch {
	case request.json:
		return errors.Join(failure, f.PrintJSON(skill, "  "))
	case skill.File != "":
		_, err := fmt.Fprintln(f.Out, skill.File)
		return errors.Join(failure, err)
	}
	return failure
}

func describeSkill(f *factory.Factory, skill writtenSkill) {
	lines := []string{skill.Explanation}
	if skill.Plan != nil {
		for i, step := range skill.Plan.Steps {
			lines = append(lines, fmt.Sprintf("  %d. %s (%s)", i+1, terminal.OneLine(step.Title), cmp.Or(strings.Join(step.Tools, ", "), "no tools")))
		}
	}
	lines = append(lines, "Host tools: "+cmp.Or(strings.Join(skill.Tools, ", "), "none"))
	lines = append(lines, skill.Warnings...)
	for _, risk := range skill.Analysis.Risks {
		lines = append(lines, fmt.Sprintf("%s:%d: %s risk: %s", risk.File, risk.Line, risk.Level, risk.Message))
	}
	if audit := skill.Analysis.Audit; audit != nil {
		lines = append(lines, "Audit: "+audit.Summary)
		for _, finding := range audit.Findings {
			lines = append(lines, fmt.Sprintf("%s:%d: %s finding: %s", finding.File, finding.Line, finding.Level, finding.Message))
		}
	}
	f.Screen.Line(terminal.Plain, strings.Join(lines, "\n"))
	f.Screen.Line(terminal.Dim, "Nothing has run it. Read it, and then: "+format.Command("submit", skill.File))
}
