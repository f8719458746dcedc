package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/skillfile"
)

type compileOptions struct {
	authorFlags
	output string
	audit  bool
}

// NewCompileCommand returns 'dcctl compile'.
func NewCompileCommand(f *factory.Factory) *cobra.Command {
	var options compileOptions
	command := &cobra.Command{
		Use:   "compile FILE",
		Short: "Have a model write a skill from a description in plain words",
		Long: `Have a model write a skill from the description in FILE, and mend it until the checker accepts it
for the worker's tools. That is a durable run, which Ctrl-C leaves going.

The skill is saved beside FILE, and its name goes to standard output. It is not run, and no file is overwritten.`,
		Example: `  dcctl compile task.md
  dcctl compile task.md --audit --output skills/triage.dml
  dcctl compile task.md --tool 'weather(city): the forecast, as text' --json`,
		Args: cmdline.Takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("output") && (options.output == "" || options.output == "-") {
				return exit.Usage(errors.New("--output needs a file's name; --json also prints the skill"))
			}
			return options.execute(command.Context(), f, args[0])
		},
	}
	options.add(command)
	command.Flags().StringVarP(&options.output, "output", "o", "", "save the skill as `PATH` (default: FILE, ending in .dml)")
	command.Flags().BoolVar(&options.audit, "audit", false, "also have the model review the skill's security")
	return command
}

func (o *compileOptions) execute(ctx context.Context, f *factory.Factory, file string) error {
	text, err := skillfile.ReadText(file)
	if err != nil {
		return exit.Usage(err)
	}
	path := o.output
	if path == "" {
		path = strings.TrimSuffix(file, filepath.Ext(file)) + skillExtension
	}
	return writeSkill(ctx, f, skillRequest{
		authorFlags: &o.authorFlags,
		command:     "compile",
		text:        string(text),
		audit:       o.audit,
		path:        path,
		ifTaken:     "name another file with --output",
		start:       (*durableclause.Client).StartCompile,
		collect: func(run *durableclause.Run) (writtenSkill, error) {
			result, err := run.Compiled(ctx)
			return writtenSkill{CompileResult: result}, err
		},
	})
}

type planOptions struct {
	authorFlags
	name string
}

// NewPlanCommand returns 'dcctl plan'.
func NewPlanCommand(f *factory.Factory) *cobra.Command {
	var options planOptions
	command := &cobra.Command{
		Use:   "plan REQUEST",
		Short: "Have a model split a request into steps, and save them as a skill",
		Long: `Have a model split a request into typed steps, and save them as a skill. The model writes no DML:
dcctl assembles it, and offers each step only the tools that the plan names for it.

The skill's file name goes to standard output. It is not run, and no file is overwritten.`,
		Example: `  dcctl plan "Compare the three largest tidal power stations" --name tidal
  dcctl submit tidal.dml`,
		Args: cmdline.Takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return options.execute(command.Context(), f, args[0])
		},
	}
	options.add(command)
	command.Flags().StringVar(&options.name, "name", "", "save the skill as `SLUG`.dml (default: a free name, from the request's first words)")
	return command
}

func (o *planOptions) execute(ctx context.Context, f *factory.Factory, text string) error {
	request := skillRequest{
		authorFlags: &o.authorFlags,
		command:     "plan",
		text:        text,
		path:        slugOf(text) + skillExtension,
		start:       (*durableclause.Client).StartPlan,
		collect: func(run *durableclause.Run) (writtenSkill, error) {
			result, err := run.Planned(ctx)
			return writtenSkill{CompileResult: result.CompileResult, Plan: &result.Plan}, err
		},
	}
	if o.run.Changed("name") {
		request.ifTaken = "choose another --name"
		path, err := skillPath(o.name)
		if err != nil {
			return err
		}
		request.path = path
	}
	return writeSkill(ctx, f, request)
}

func slugOf(request string) string {
	const mostWords, longest = 5, 40
	words := strings.FieldsFunc(strings.ToLower(request), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	slug := fmt.Sprintf("%.*s", longest, strings.Join(words[:min(len(words), mostWords)], "-"))
	return cmp.Or(strings.TrimSuffix(slug, "-"), "plan")
}
