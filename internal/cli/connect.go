package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/worker"
)

var errNoStack = exitError{exitUnreachable, errors.New("this build of dcctl has no local stack; set TEMPORAL_ADDRESS or TEMPORAL_PROFILE, or run 'dcctl up' with the full build")}

func loadSettings() (settings.Settings, error) {
	s, err := stack.LoadSettings()
	if err != nil {
		return s, usageError(err)
	}
	return s, nil
}

// withClient runs work with a client, starting the local stack if that is where runs live.
func (a *app) withClient(ctx context.Context, work func(*durableclause.Client) error) error {
	s, err := loadSettings()
	if err != nil {
		return err
	}
	options, err := a.clientOptions(ctx, s)
	if err != nil {
		return err
	}
	return dial(ctx, options, func(client *durableclause.Client) error {
		if s.UsesLocalStack() {
			defer a.notePause(stack.FolderIn(s.Home))
		} else {
			defer a.explainSilence(ctx, s, client)()
		}
		return work(client)
	})
}

func dial(ctx context.Context, options durableclause.Options, work func(*durableclause.Client) error) error {
	client, err := durableclause.Dial(ctx, options)
	if err != nil {
		return err
	}
	defer client.Close()
	err = work(client)
	// Being turned away says nothing of how a run went.
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); denied || status.Code(err) == codes.Unauthenticated {
		return exitError{exitUnreachable, err}
	}
	return explainNamespace(client.Options().Temporal.Namespace, err)
}

// Temporal says it only in words, which differ between a start and a list, and between its stores.
var unknownAttribute = regexp.MustCompile(`no mapping defined|(invalid|not a valid) search attribute|search attribute \S+ is not defined`)

// explainNamespace says what to do about a namespace that is not there, or that no worker has prepared.
func explainNamespace(namespace string, err error) error {
	if _, unknown := errors.AsType[*serviceerror.NamespaceNotFound](err); unknown {
		return exitError{exitUnreachable, fmt.Errorf("there is no namespace %s; correct TEMPORAL_NAMESPACE, or create it with 'temporal operator namespace create'", namespace)}
	}
	invalid, ok := errors.AsType[*serviceerror.InvalidArgument](err)
	if !ok || !unknownAttribute.MatchString(invalid.Message) {
		return err
	}
	for _, key := range api.Attributes {
		if strings.Contains(invalid.Message, key.GetName()) {
			return exitError{exitUnreachable, fmt.Errorf("the namespace %s lacks the search attribute %s; start 'dcctl worker', which adds those that dcctl needs, and try again. "+
				"If it may not, add them as docs/cluster.md says", namespace, key.GetName())}
		}
	}
	return err
}

func (a *app) clientOptions(ctx context.Context, s settings.Settings) (durableclause.Options, error) {
	if s.UsesLocalStack() {
		info, err := a.startStack(ctx, s)
		// Even a reply would hold its run up.
		if err == nil && info.Settings.Against(s).Unreadable {
			info, err = a.refreshStack(ctx, s, needs{})
		}
		return info.ClientOptions(s), err
	}
	return remoteOptions(s)
}

func remoteOptions(s settings.Settings) (durableclause.Options, error) {
	options, err := stack.RemoteOptions(s)
	if err != nil {
		return options, usageError(err)
	}
	return options, nil
}

// takeTurn keeps other commands from starting the stack, restarting it or starting runs, until the turn ends.
func (a *app) takeTurn(ctx context.Context, s settings.Settings, needed needs) (stack.Turn, error) {
	folder := stack.FolderIn(s.Home)
	if _, running := folder.Running(); !running && a.Serve == nil {
		return stack.Turn{}, errNoStack
	}
	a.noteFullDisk(folder)
	// A turn makes the folder, which a mistake should not leave behind.
	if _, err := os.Stat(string(folder)); err != nil {
		if err := checkSettings(s, needed); err != nil {
			return stack.Turn{}, err
		}
	}
	const silence = 5 * time.Second
	briefly, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	turn, err := folder.TakeTurn(briefly)
	if errors.Is(err, context.DeadlineExceeded) {
		a.screen.Line(terminal.Dim, "Waiting for another dcctl, which is starting the local stack or a run.")
		turn, err = folder.TakeTurn(ctx)
	}
	if err != nil {
		return turn, exitError{exitUnreachable, err}
	}
	err = checkSettings(s, needed)
	if err != nil {
		turn.End()
	}
	return turn, err
}

// noteFullDisk says so once.
func (a *app) noteFullDisk(folder stack.Folder) {
	if err := folder.CheckRoom(); err != nil {
		a.toldOfFullDisk.Do(func() { a.note(err.Error() + ".") })
	}
}

// checkSettings refuses settings for which no stack should be started, nor a working one stopped.
func checkSettings(s settings.Settings, needed needs) error {
	if needed.model != "" {
		if err := checkModel(s, needed.model); err != nil {
			return usageError(err)
		}
	}
	if s.WorkerMemoryMiB != 0 && s.WorkerMemoryMiB<<20 < worker.LeastMemory {
		return usageError(fmt.Errorf("DCCTL_WORKER_MEMORY_MIB must be at least %d", worker.LeastMemory>>20))
	}
	return nil
}

func (a *app) startStack(ctx context.Context, s settings.Settings) (stack.Info, error) {
	folder := stack.FolderIn(s.Home)
	a.noteFullDisk(folder)
	if info, ok := folder.Running(); ok {
		return info, nil
	}
	// The stack may be down only because another shell is restarting it with its own settings.
	turn, err := a.takeTurn(ctx, s, needs{})
	if err != nil {
		return stack.Info{}, err
	}
	defer turn.End()
	return a.startInTurn(ctx, turn, s)
}

func (a *app) startInTurn(ctx context.Context, turn stack.Turn, s settings.Settings) (stack.Info, error) {
	if info, ok := turn.Running(); ok {
		if _, stopping := turn.Stopping(info); !stopping {
			return info, nil
		}
		if err := a.stopStack(ctx, turn.Folder, info, false); err != nil {
			return info, err
		}
	}
	if a.Serve == nil {
		return stack.Info{}, errNoStack
	}
	a.noteDroppedKeys(s)
	a.screen.Line(terminal.Dim, "Starting the local stack; 'dcctl down' stops it.")
	info, err := turn.Start(ctx)
	if err != nil {
		return info, exitError{exitUnreachable, err}
	}
	return info, nil
}

// noteDroppedKeys keeps a forgotten variable from turning encryption off in silence.
func (a *app) noteDroppedKeys(s settings.Settings) {
	if last := stack.FolderIn(s.Home).KeysLastUsed(); len(last) > 0 && !s.EncryptionKeys.Has(last[0]) {
		a.note(fmt.Sprintf("the local stack last encrypted with the key %s, and starts with %s. Runs that need that key wait until it is back.", last[0], s.EncryptionKeys))
	}
}

// refreshStack leaves the local stack running this build with this shell's settings, if that disturbs no open
// run. Where it cannot, that is an error only for a skill that would get the wrong model, rules, queue or encryption.
func (a *app) refreshStack(ctx context.Context, s settings.Settings, needed needs) (stack.Info, error) {
	turn, err := a.takeTurn(ctx, s, needed)
	if err != nil {
		return stack.Info{}, err
	}
	defer turn.End()
	return a.refreshInTurn(ctx, turn, s, needed)
}

func (a *app) refreshInTurn(ctx context.Context, turn stack.Turn, s settings.Settings, needed needs) (stack.Info, error) {
	info, err := a.startInTurn(ctx, turn, s)
	if err != nil {
		return info, err
	}
	differs := info.Settings.Against(s)
	wrongKeys := differs.Unreadable || differs.Unshown
	// Such a program has set its worker up as it wants it.
	if info.Host == stack.InAnotherProgram {
		switch {
		case differs.Queue:
			err = usageError(fmt.Errorf("the local stack runs inside another program; set DCCTL_TASK_QUEUE=%s, which it serves", info.Settings.Queue()))
		case wrongKeys:
			err = usageError(errors.New("the local stack runs inside another program, and " + info.Settings.CompareKeys(s)))
		}
		return info, err
	}
	how := a.staleness(s, info)
	wrongModel := needed.model != "" && lacksModel(s, info, needed.model)
	if how == "" && wrongModel {
		how = "would send " + needed.model + " to another provider than this shell"
	} else if how == "" {
		return info, nil
	}
	obstacle := "has keys that this shell lacks"
	restart := "'dcctl up --restart' restarts it"
	switch {
	case a.Serve == nil:
		obstacle = "this build of dcctl cannot start one"
		restart = "'dcctl up --restart' of the full build restarts it"
	case !differs.MoreKeys && turn.IsPaused() && !differs.Queue:
		// A command that only reads has started it, perhaps in a shell without keys, and no run is at work.
		obstacle = ""
	case !differs.MoreKeys:
		obstacle, err = findOpenRun(ctx, turn, info.ClientOptions(s))
		if err != nil {
			return info, err
		}
	}
	if obstacle == "" {
		a.screen.Line(terminal.Dim, "Restarting the local stack, which "+how+".")
		return a.restartStack(ctx, turn.Folder, info)
	}
	if differs.Queue {
		// A restart is no remedy here: it would leave the open runs without a worker.
		return info, usageError(fmt.Errorf("the local stack %s, and %s; set DCCTL_TASK_QUEUE=%s, or use another DCCTL_HOME", how, obstacle, info.Settings.Queue()))
	}
	advice := fmt.Sprintf("the local stack %s, and %s; %s, and open runs go on", how, obstacle, restart)
	if differs.Unshown {
		advice = fmt.Sprintf("the local stack %s; set %s or %s as they were when it started", how, encryption.KeysVariable, encryption.FileVariable)
	}
	if wrongModel || wrongKeys || needed.tools && differs.Tools {
		return info, usageError(errors.New(advice))
	}
	a.screen.Line(terminal.Plain, "Note: "+advice+".")
	return info, nil
}

// staleness says how the local stack differs from one that this shell would start, or returns "".
func (a *app) staleness(s settings.Settings, info stack.Info) string {
	switch differs := info.Settings.Against(s); {
	case differs.Queue:
		return "serves the task queue " + info.Settings.Queue()
	case differs.Encryption:
		return info.Settings.CompareKeys(s)
	case len(differs.Providers) > 0:
		return "lacks this shell's model settings for " + string(differs.Providers[0])
	case differs.Tools:
		return "has other settings for tools"
	case differs.Limits:
		return "has other limits for models"
	case differs.Telemetry:
		return "has other settings for telemetry"
	case differs.Dump:
		return "has another setting for the dump of model calls"
	case differs.Memory:
		return "has another memory limit"
	case a.Serve != nil && !info.IsThisBuild():
		return "is another build of dcctl"
	}
	return ""
}

// findOpenRun says which run is open, or returns "".
func findOpenRun(ctx context.Context, turn stack.Turn, options durableclause.Options) (obstacle string, err error) {
	err = dial(ctx, options, func(client *durableclause.Client) error {
		// The list lags, so it may lack a run that has just started, and show one that has just ended.
		ids := turn.RecentRuns()
		for summary, err := range client.List(ctx, durableclause.Filter{Open: true}) {
			if err != nil {
				return err
			}
			ids = append(ids, summary.ID)
		}
		for _, id := range ids {
			kind := "run "
			open, err := client.Run(id).IsOpen(ctx)
			if errors.Is(err, durableclause.ErrIsBatch) {
				kind = "batch "
				open, err = client.Batch(id).IsOpen(ctx)
			}
			if open || err != nil && !errors.Is(err, durableclause.ErrNotFound) {
				obstacle = kind + id + " is still open"
				break
			}
		}
		return nil
	})
	return obstacle, err
}

func (a *app) restartStack(ctx context.Context, folder stack.Folder, info stack.Info) (stack.Info, error) {
	err := a.stopStack(ctx, folder, info, false)
	if err == nil {
		info, err = folder.Start(ctx)
	}
	if err != nil {
		return info, exitError{exitUnreachable, err}
	}
	return info, nil
}
