// Package cmdline has what the commands' constructors share: checks of arguments, completion and types of flags.
package cmdline

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// Group makes a command of subcommands, for which an unknown one is an error of usage.
func Group(command *cobra.Command, members ...*cobra.Command) *cobra.Command {
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(members...)
	return command
}

// Takes checks the number of arguments, and names them in its error. A most of -1 is no bound.
func Takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		problem := "too few"
		if most >= 0 && len(args) > most {
			problem = "too many"
		} else if len(args) >= least {
			return nil
		}
		return fmt.Errorf("%s arguments; the form is: %s", problem, command.UseLine())
	}
}

// WithSettings makes a command of work that needs the settings but no client.
func WithSettings(f *factory.Factory, work func(ctx context.Context, s settings.Settings, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s, err := f.Settings()
		if err != nil {
			return err
		}
		return work(command.Context(), s, args)
	}
}
