package stack

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/worker"
)

// PrepareWorker returns the options for a worker that has this process to itself,
// and tells Go's collector of the limit, so that garbage too stays under it.
func (f Folder) PrepareWorker(s settings.Settings) worker.Options {
	options := f.WorkerOptions(s)
	debug.SetMemoryLimit(max(options.Memory, worker.LeastMemory) / 8 * 7)
	return options
}

// WorkerOptions returns those that the settings come to.
func (f Folder) WorkerOptions(s settings.Settings) worker.Options {
	memory := cmp.Or(s.WorkerMemoryMiB<<20, worker.DefaultMemory)
	retention := time.Duration(s.RetentionDays * float64(24*time.Hour))
	tools := s.Tools
	tools.Hide = append([]string{s.Home}, s.SecretFiles()...)
	if home, err := os.UserHomeDir(); err == nil {
		tools.Hide = append(tools.Hide, home)
	}
	for _, folder := range []string{s.Blobs, s.DumpDir} {
		if filepath.IsAbs(folder) {
			tools.Hide = append(tools.Hide, folder)
		}
	}
	return worker.Options{
		Provider: s.Provider(), Tools: tools, Limits: s.Limits, WorkDir: f.Runs(), Memory: memory, CachedRuns: s.CachedRuns, Retention: retention,
	}
}
