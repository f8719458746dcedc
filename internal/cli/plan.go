package cli

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
)

func (a *app) planCommand() *cobra.Command {
	var (
		flags authorFlags
		name  string
	)
	command := &cobra.Command{
		Use:   "plan REQUEST",
		Short: "Have a model split a request into steps, and save them as a skill",
		Long: `Have a model split a request into typed steps, and save them as a skill. The model writes no DML:
dcctl assembles it, and offers each step only the tools that the plan names for it.

The skill's file name goes to standard output. It is not run, and no file is overwritten.`,
		Example: `  dcctl plan "Compare the three largest tidal power stations" --name tidal
  dcctl submit tidal.dml`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			ctx := command.Context()
			c := commission{
				authorFlags: &flags, command: "plan", text: args[0], path: slugOf(args[0]) + skillExtension,
				start: (*durableclause.Client).StartPlan,
				collect: func(run *durableclause.Run) (writtenSkill, error) {
					result, err := run.Planned(ctx)
					return writtenSkill{CompileResult: result.CompileResult, Plan: &result.Plan}, err
				},
			}
			if command.Flags().Changed("name") {
				c.remedy = "choose another --name"
				c.path, err = skillPath(name)
				if err != nil {
					return err
				}
			}
			return a.author(ctx, c)
		},
	}
	flags.add(command)
	command.Flags().StringVar(&name, "name", "", "save the skill as `SLUG`.dml (default: a free name, from the request's first words)")
	return command
}

func slugOf(request string) string {
	const mostWords, longest = 5, 40
	words := strings.FieldsFunc(strings.ToLower(request), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	slug := fmt.Sprintf("%.*s", longest, strings.Join(words[:min(len(words), mostWords)], "-"))
	return cmp.Or(strings.TrimSuffix(slug, "-"), "plan")
}
