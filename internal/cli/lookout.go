package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

const lookEvery = time.Second

// lookout tells a person who waits for a run that the local stack has gone, which the client bears in silence.
type lookout struct {
	*app
	// folder is empty if the run lives elsewhere.
	folder stack.Folder
	// watch is the command that goes on waiting.
	watch  string
	misses int
	// awaited are the tools whose programs the run was last seen to wait for.
	awaited []string
}

func (a *app) newLookout(watch ...string) *lookout {
	l := &lookout{app: a, watch: dcctlLine(watch...)}
	if s, err := loadSettings(); err == nil && s.UsesLocalStack() {
		l.folder = stack.FolderIn(s.Home)
	}
	return l
}

// look reports whether the stack is there.
func (l *lookout) look() bool {
	// One miss may be a restart.
	const missesToTell = 2
	if l.folder == "" {
		return true
	}
	l.noteFullDisk(l.folder)
	if _, running := l.folder.Running(); running {
		if l.misses >= missesToTell {
			l.screen.Line(terminal.Plain, "The local stack is back.")
		}
		l.misses = 0
		return true
	}
	l.misses++
	if l.misses == missesToTell {
		l.screen.Line(terminal.Plain, fmt.Sprintf("The local stack has stopped; the run is safe. Waiting %.0f s for 'dcctl up' in another shell.\nOr press Ctrl-C, and go on with: %s",
			durableclause.OutageTolerance.Seconds(), l.watch))
	}
	return false
}

// lookForPrograms says when the run comes to wait for a program that serves a tool.
func (l *lookout) lookForPrograms(ctx context.Context, run *durableclause.Run) {
	ctx, cancel := context.WithTimeout(ctx, lookEvery/2)
	defer cancel()
	tools, err := run.AwaitedTools(ctx)
	if err != nil {
		return
	}
	for _, name := range tools {
		if !slices.Contains(l.awaited, name) {
			l.screen.Line(terminal.Plain, "Waiting for the program that serves the tool "+name+".")
		}
	}
	l.awaited = tools
}
