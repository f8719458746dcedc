// Package server has the commands that run and check the local stack, workers and keys.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/dispatch"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// withFolder makes a command of work that must be possible whatever is wrong with the settings.
func withFolder(work func(ctx context.Context, folder stack.Folder) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		home, err := settings.Home()
		if err != nil {
			return exit.Usage(err)
		}
		return work(command.Context(), stack.FolderIn(home))
	}
}

type upOptions struct{ foreground, restart, now, keepPause bool }

// NewUpCommand returns 'dcctl up'.
func NewUpCommand(f *factory.Factory) *cobra.Command {
	var options upOptions
	command := &cobra.Command{
		Use:   "up",
		Short: "Start the local stack: Temporal, its web UI, NATS, a worker and the console",
		Long: `Start the local stack: Temporal, its web UI, NATS, a worker and the console, as one background process on loopback.
Runs that were open when it last stopped go on. Its worker takes the providers' keys from this shell.`,
		Example: "  dcctl up\n  OPENAI_API_KEY=... dcctl up --restart",
		Args:    cmdline.Takes(0, 0),
		RunE:    cmdline.WithSettings(f, options.execute),
	}
	flags := command.Flags()
	flags.BoolVar(&options.foreground, "foreground", false, "run in this process, until interrupted")
	flags.BoolVar(&options.restart, "restart", false, "stop the running stack first, once its calls have finished; open runs go on")
	flags.BoolVar(&options.now, "now", false, "with --restart, cut the calls in flight off; they are made, and paid for, again")
	flags.BoolVar(&options.keepPause, stack.KeepPauseFlag, false, "")
	flags.Lookup(stack.KeepPauseFlag).Hidden = true
	return command
}

func (o *upOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, _ []string) error {
	folder := stack.FolderIn(s.Home)
	if o.now && !o.restart {
		return exit.Usage(errors.New("--now goes with --restart"))
	}
	if f.Stack.Serve == nil && (o.foreground || o.restart) {
		return factory.ErrNoStack
	}
	stopFirst := func() error {
		if info, running := folder.Running(); running && o.restart {
			return f.Stack.Stop(ctx, folder, info, o.now)
		}
		return nil
	}
	announce := func(addresses stack.Addresses) {
		f.Screen.Line(terminal.Plain, "The local stack is running.\n"+describeAddresses(addresses))
		if !s.UsesLocalStack() {
			f.Screen.Line(terminal.Plain, "Note: other commands will use the Temporal at "+s.DescribeTemporal()+".")
		}
	}
	if o.foreground {
		// This takes no turn, since it is also how the command that has the turn starts the stack.
		if err := stopFirst(); err != nil {
			return err
		}
		f.Stack.NoteDroppedKeys(s)
		err := f.Stack.Serve(ctx, s, func(addresses stack.Addresses) {
			if !o.keepPause {
				if err := folder.Resume(); err != nil {
					f.Note("open runs go on waiting: " + err.Error())
				}
			}
			announce(addresses)
		})
		if err == nil || errors.Is(err, stack.ErrOwned) {
			return err
		}
		return exit.With(exit.Unreachable, err)
	}
	turn, err := f.Stack.TakeTurn(ctx, s, factory.Requirements{})
	if err != nil {
		return err
	}
	defer turn.End()
	if err := stopFirst(); err != nil {
		return err
	}
	info, err := f.Stack.RefreshInTurn(ctx, turn, s, factory.Requirements{})
	if err != nil {
		return err
	}
	if err := turn.Resume(); err != nil {
		return err
	}
	announce(info.Addresses)
	return nil
}

func describeAddresses(addresses stack.Addresses) string {
	return fmt.Sprintf("Console:   %s ('dcctl console' signs you in)\nWeb UI:    %s ('dcctl ui' signs you in)\nTemporal:  %s\nNATS:      %s",
		addresses.Console().Inbox(), addresses.UI, addresses.Temporal, addresses.NATS)
}

type stackStatus struct {
	Running bool `json:"running"`
	PID     int  `json:"pid,omitempty"`
	// Paused says that open runs wait, since 'dcctl down', for a command that asks for work.
	Paused bool `json:"paused,omitempty"`
	// Stopping has the calls that a stack waits for before it stops.
	Stopping *dispatch.Calls `json:"stopping,omitempty"`
	// Wiping says that the data folder still holds parts of deleted runs.
	Wiping bool `json:"wiping,omitempty"`
	*stack.Addresses
	Console api.Console `json:"console,omitempty"`
	// HasModelSettings says that the worker has a key or a provider's address.
	HasModelSettings bool `json:"hasModelSettings"`
	// EncryptionKeys start with the one that encrypts.
	EncryptionKeys []encryption.KeyID `json:"encryptionKeys,omitempty"`
	Data           string             `json:"data"`
	Log            string             `json:"log"`
}

type statusOptions struct{ json, env bool }

// NewStatusCommand returns 'dcctl status'.
func NewStatusCommand(f *factory.Factory) *cobra.Command {
	var options statusOptions
	command := &cobra.Command{
		Use:   "status",
		Short: "Say whether the local stack is running, and where",
		Long: `Say whether the local stack is running, and where.
It refuses callers without its secret. --env prints shell commands that give the secret and the addresses to the temporal and nats commands.`,
		Example: "  dcctl status\n  eval \"$(dcctl status --env)\"\n  temporal workflow list\n  nats subscribe 'dml.>'",
		Args:    cmdline.Takes(0, 0),
		RunE: withFolder(func(_ context.Context, folder stack.Folder) error {
			return options.execute(f, folder)
		}),
	}
	command.Flags().BoolVar(&options.json, "json", false, "print the status as JSON")
	command.Flags().BoolVar(&options.env, "env", false, "print shell commands that connect temporal and nats; they hold the secret")
	command.MarkFlagsMutuallyExclusive("json", "env")
	return command
}

func (o *statusOptions) execute(f *factory.Factory, folder stack.Folder) error {
	if o.env {
		return printVariables(f, folder)
	}
	status := stackStatus{Data: string(folder), Log: folder.Log(), Paused: folder.IsPaused()}
	text := "The local stack is not running."
	if info, running := folder.Running(); running {
		status.Running = true
		status.PID = info.PID
		status.Addresses = &info.Addresses
		status.Console = info.Console()
		status.HasModelSettings = !info.Settings.Reach.IsEmpty()
		text = fmt.Sprintf("The local stack is running, as process %d.\n%s", info.PID, describeAddresses(info.Addresses))
		status.EncryptionKeys = info.Settings.EncryptionKeys
		if len(status.EncryptionKeys) > 0 {
			text += "\nEncrypted: with " + encryption.Describe(status.EncryptionKeys)
		}
		if report, stopping := folder.Stopping(info); stopping {
			status.Stopping = &report.Calls
			text += "\nStopping:  it waits for " + cmp.Or(factory.DescribeCalls(report.Calls), "its worker")
		} else if status.Paused {
			text += "\nPaused:    open runs and schedules wait for 'dcctl up'"
		}
	}
	_, status.Wiping = folder.LastDeletion()
	if status.Wiping {
		text += "\nWiping:    its files still hold parts of deleted runs"
	}
	s, err := f.Settings()
	if err != nil {
		f.Screen.Line(terminal.Plain, "Note: "+err.Error())
	}
	if o.json {
		return f.PrintJSON(status, "  ")
	}
	if !s.UsesLocalStack() {
		text += "\nCommands use the Temporal at " + s.DescribeTemporal() + "."
	}
	_, err = fmt.Fprintf(f.Out, "%s\nData:      %s\n", text, folder)
	return err
}

func printVariables(f *factory.Factory, folder stack.Folder) error {
	info, running := folder.Running()
	if !running {
		return exit.With(exit.Unreachable, errors.New("the local stack is not running; 'dcctl up' starts it"))
	}
	for _, variable := range info.Variables() {
		name, value, _ := strings.Cut(variable, "=")
		if _, err := fmt.Fprintf(f.Out, "export %s='%s'\n", name, value); err != nil {
			return err
		}
	}
	return nil
}

// NewUICommand returns 'dcctl ui'.
func NewUICommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:   "ui [ID]",
		Short: "Open the Temporal UI, or a run's page in it, and print the link",
		Long: `Open the Temporal UI, or a run's page in it, and print the link.
The link holds the local stack's secret, so keep it to yourself. It signs the browser in.`,
		Example: "  dcctl ui\n  dcctl ui research-4fq2w7k3ab",
		Args:    cmdline.Takes(0, 1),
		RunE:    cmdline.WithSettings(f, runUI),
	}
}

func runUI(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	if !s.UsesLocalStack() {
		return exit.Usage(errors.New("runs live in the Temporal at " + s.DescribeTemporal() + ", and dcctl knows only the local stack's UI"))
	}
	defer f.Stack.NotePause(stack.FolderIn(s.Home))
	return signIn(ctx, f, s, func(addresses stack.Addresses) string {
		if len(args) == 1 {
			return format.RunPage(addresses.UI, args[0])
		}
		return addresses.UI + "/"
	})
}

// NewDownCommand returns 'dcctl down'.
func NewDownCommand(f *factory.Factory) *cobra.Command {
	var now bool
	command := &cobra.Command{
		Use:   "down",
		Short: "Stop the local stack, once the calls in flight have finished",
		Long: `Stop the local stack, once the calls in flight have finished. No new call starts.
Open runs and schedules then wait for 'dcctl up', or for another command that asks for work. Commands that only read leave them waiting.`,
		Example: "  dcctl down\n  dcctl down --now",
		Args:    cmdline.Takes(0, 0),
		RunE: withFolder(func(ctx context.Context, folder stack.Folder) error {
			return runDown(ctx, f, folder, now)
		}),
	}
	command.Flags().BoolVar(&now, "now", false, "cut the calls in flight off; they are made, and paid for, again")
	return command
}

func runDown(ctx context.Context, f *factory.Factory, folder stack.Folder, now bool) error {
	info, running := folder.Running()
	if !running {
		f.Screen.Line(terminal.Plain, "The local stack is not running.")
		// It may have crashed with runs open.
		return folder.Pause()
	}
	if err := info.CheckStoppable(); err != nil {
		return err
	}
	unpaused := folder.Pause()
	if err := f.Stack.Stop(ctx, folder, info, now); err != nil {
		return errors.Join(err, unpaused)
	}
	f.Screen.Line(terminal.Plain, "The local stack has stopped.")
	return unpaused
}
