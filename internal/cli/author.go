package cli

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
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// This file is what compile and plan share: a run in which a model makes a skill, and saving that.

type authorFlags struct {
	run           runFlags
	attempts      int
	tools         []string
	resume        string
	json, verbose bool
}

func (f *authorFlags) add(command *cobra.Command) {
	// The run calls no tool of the user's, so it takes only some of a run's flags.
	var all cobra.Command
	f.run.add(&all)
	flags := command.Flags()
	for _, name := range []string{"model", "temperature", "max-tokens", "reasoning", "provider-options", "budget-calls", "budget-tokens", "budget-cost", "timeout", "label"} {
		flags.AddFlag(all.Flags().Lookup(name))
	}
	flags.IntVar(&f.attempts, "max-attempts", durableclause.DefaultMaxAttempts, "how many tries the model has")
	flags.StringArrayVar(&f.tools, "tool", nil, "also offer a `TOOL` that the worker lacks, as 'name(a, b): what it does'; may be repeated")
	flags.StringVar(&f.resume, "resume", "", "start nothing, and save the skill of the earlier run `ID`")
	flags.BoolVar(&f.json, "json", false, "print the whole result as JSON, in place of the file's name")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "also show each model call")
}

var toolForm = regexp.MustCompile(`(?s)^\s*([a-z]\w*)\s*(?:\(([\w\s,]*)\))?\s*(?::\s*(.*))?$`)

func (f *authorFlags) options(s settings.Settings, command string) (durableclause.CompileOptions, error) {
	options := durableclause.CompileOptions{MaxAttempts: f.attempts}
	f.run.applyTo(&options.Run)
	options.Model = cmp.Or(options.Run.Model.Name, s.Model)
	options.Run.Budget.Prices = s.Prices
	if f.attempts < 1 || f.run.budget.Calls < 1 {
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
		return options, unnamedModel(s, command)
	}
	return options, nil
}

// commission is one skill to be made.
type commission struct {
	*authorFlags
	// command is compile or plan.
	command, text string
	audit         bool
	// path is where the skill goes. If that is taken, remedy says what to do; without one, a number is added to the name.
	path, remedy string
	start        func(*durableclause.Client, context.Context, string, durableclause.CompileOptions) (*durableclause.Run, error)
	collect      func(*durableclause.Run) (writtenSkill, error)
}

type writtenSkill struct {
	// File is empty for a skill that was not saved.
	File string `json:"file,omitempty"`
	durableclause.CompileResult
	Plan *durableclause.Plan `json:"plan,omitempty"`
}

func (a *app) author(ctx context.Context, c commission) error {
	if err := c.tryPath(); err != nil {
		return err
	}
	finish := func(client *durableclause.Client, id, ui string) error {
		a.announce("Run", id, ui)
		skill, err := a.awaitSkill(ctx, client.Run(id), c)
		if err != nil {
			return err
		}
		return a.saveSkill(skill, c)
	}
	if c.resume != "" {
		return a.withClient(ctx, func(client *durableclause.Client) error { return finish(client, c.resume, "") })
	}
	s, err := loadSettings()
	if err != nil {
		return err
	}
	options, err := c.options(s, c.command)
	options.Audit = c.audit
	if err == nil {
		err = options.Check(c.text)
	}
	if err != nil {
		return usageError(err)
	}
	return a.withWorker(ctx, s, needs{model: options.Model, tools: true}, func(client *durableclause.Client) (string, error) {
		run, err := c.start(client, ctx, c.text, options)
		if err != nil {
			return "", err
		}
		return run.ID, nil
	}, finish)
}

// tryPath finds out whether the skill can be saved, before anything is paid for.
func (c commission) tryPath() (err error) {
	path := c.path
	if c.remedy == "" {
		path, err = createNumbered(path, "")
	} else {
		err = createFile(path, "")
	}
	if err != nil {
		return explainCreation(path, err, c.remedy)
	}
	return os.Remove(path)
}

func (a *app) awaitSkill(ctx context.Context, run *durableclause.Run, c commission) (writtenSkill, error) {
	var state durableclause.State
	err := a.follow(ctx, run, followOptions{verbose: c.verbose, leavesOutcome: true})
	if err == nil {
		state, err = run.Wait(ctx)
		err = leftRunning(ctx, run, err)
	}
	switch {
	case errors.Is(err, durableclause.ErrNotFound):
		return writtenSkill{}, err
	case err != nil:
		return writtenSkill{}, fmt.Errorf("%w\nTo save its skill, repeat this command with --resume %s", err, run.ID)
	case state.Status == event.Cancelled:
		return writtenSkill{}, exitError{exitCancelled, errors.New(state.Error)}
	case state.Status == event.Failed:
		return writtenSkill{}, fmt.Errorf("%s\nWhat was paid for is kept: %s goes on from there, and --resume with the new run's id saves the skill", state.Error, dcctlLine("retry", run.ID))
	}
	return c.collect(run)
}

func (a *app) saveSkill(skill writtenSkill, c commission) error {
	var failure error
	if !skill.Valid {
		a.screen.Line(terminal.Plain, strings.Join(skill.Errors, "\n"))
		failure = fmt.Errorf("no valid skill came of %s, so nothing was written", plural(skill.Attempts, "attempt"))
		if skill.Plan == nil {
			failure = fmt.Errorf("%w; to fetch the last draft: %s", failure, dcctlLine("files", skill.Run, "--to", "DIR"))
		}
	} else if path, err := createNumbered(c.path, skill.DML); err != nil {
		failure = fmt.Errorf("%w\nThe skill is kept; to save it elsewhere, repeat this command with --resume %s", err, skill.Run)
	} else {
		if path != c.path && c.remedy != "" {
			a.note(fmt.Sprintf("%s was made meanwhile, so the skill is in %s.", c.path, path))
		}
		skill.File = path
		skill.Rename(path)
		a.describeSkill(skill)
		if audit := skill.Analysis.Audit; audit != nil && !audit.Done {
			failure = fmt.Errorf("%s was written, but not audited", path)
		}
	}
	switch {
	case c.json:
		return errors.Join(failure, printJSON(a, skill, "  "))
	case skill.File != "":
		_, err := fmt.Fprintln(a.out, skill.File)
		return errors.Join(failure, err)
	}
	return failure
}

func (a *app) describeSkill(skill writtenSkill) {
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
	a.screen.Line(terminal.Plain, strings.Join(lines, "\n"))
	a.screen.Line(terminal.Dim, "Nothing has run it. Read it, and then: "+dcctlLine("submit", skill.File))
}
