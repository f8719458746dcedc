package author

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
)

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
