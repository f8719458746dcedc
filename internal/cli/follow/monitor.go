package follow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

const pollInterval = time.Second

// Monitor tells a person who waits for a run that the local stack has gone, since the client waits for it in silence.
type Monitor struct {
	*factory.Factory
	// folder is empty if the run lives elsewhere.
	folder stack.Folder
	// watch is the command that goes on waiting.
	watch  string
	misses int
	// awaited are the tools whose programs the run was last seen to wait for.
	awaited []string
}

// NewMonitor takes the words of the dcctl command that goes on waiting.
func NewMonitor(f *factory.Factory, watch ...string) *Monitor {
	m := &Monitor{Factory: f, watch: format.Command(watch...)}
	if s, err := f.Settings(); err == nil && s.UsesLocalStack() {
		m.folder = stack.FolderIn(s.Home)
	}
	return m
}

// StackIsUp reports whether the local stack runs, and tells the person when that changes.
func (m *Monitor) StackIsUp() bool {
	// One miss may be a restart.
	const missesToTell = 2
	if m.folder == "" {
		return true
	}
	m.Stack.NoteFullDisk(m.folder)
	if _, running := m.folder.Running(); running {
		if m.misses >= missesToTell {
			m.Screen.Line(terminal.Plain, "The local stack is back.")
		}
		m.misses = 0
		return true
	}
	m.misses++
	if m.misses == missesToTell {
		m.Screen.Line(terminal.Plain, fmt.Sprintf("The local stack has stopped; the run is safe. Waiting %.0f s for 'dcctl up' in another shell.\nOr press Ctrl-C, and go on with: %s",
			durableclause.OutageTolerance.Seconds(), m.watch))
	}
	return false
}

// noteAwaitedPrograms says when the run comes to wait for a program that serves a tool.
func (m *Monitor) noteAwaitedPrograms(ctx context.Context, run *durableclause.Run) {
	ctx, cancel := context.WithTimeout(ctx, pollInterval/2)
	defer cancel()
	tools, err := run.AwaitedTools(ctx)
	if err != nil {
		return
	}
	for _, name := range tools {
		if !slices.Contains(m.awaited, name) {
			m.Screen.Line(terminal.Plain, "Waiting for the program that serves the tool "+name+".")
		}
	}
	m.awaited = tools
}
