package servers

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

const reportEvery = 100 * time.Millisecond

// handleStopSignals returns a context that ends when the stack is told not to wait for its calls. From now on a
// second SIGTERM, as from a second 'dcctl down', does not end the process.
func handleStopSignals(folder stack.Folder) (forced context.Context, stop func()) {
	forced, force := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, stack.StopNowSignal)
	go func() {
		defer signal.Stop(signals)
		interrupted := false
		for forced.Err() == nil {
			select {
			case <-forced.Done():
			case heard := <-signals:
				switch {
				case heard == stack.StopNowSignal, heard == os.Interrupt && interrupted:
					force()
				case heard == os.Interrupt:
					// Ctrl-C is a person's 'dcctl down'.
					interrupted = true
					_ = folder.Pause() // The stack stops either way.
				}
			}
		}
	}()
	return forced, force
}

// reportStopping tells 'dcctl down' what the stack waits for, and that it is alive, until ctx ends.
func (r *Running) reportStopping(ctx context.Context) {
	for ctx.Err() == nil {
		_ = r.folder.ReportStopping(r.dispatcher.Calls()) // Without reports, the stack is killed after a while.
		sleep.For(ctx, reportEvery)
	}
}

// drain starts no more calls, and waits for those in flight. When ctx ends, it cuts them off.
// The worker stays up meanwhile, so that runs take their results in and can be asked about.
func (r *Running) drain(ctx context.Context) {
	r.dispatcher.Close()
	context.AfterFunc(ctx, r.Worker.HandBack)
	for ctx.Err() == nil && r.dispatcher.Calls().Total() > 0 {
		sleep.For(ctx, reportEvery)
	}
	// A workflow task that is on its way to a stopping worker is lost, and would hold its run up at the next start.
	const quietFor, longestSettling = 250 * time.Millisecond, 2 * time.Second
	for began := time.Now(); time.Since(began) < longestSettling && !r.dispatcher.IsQuietFor(quietFor); {
		time.Sleep(quietFor / 10)
	}
}

// Tidy does at once what would otherwise stay on the disk until the next start: the working copies of runs that have just ended, and a wipe.
func (r *Running) Tidy(ctx context.Context) {
	const mostOpen = 100
	asking, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	collector := workspace.Collector{Parent: r.workDir, HasEnded: remote.EndChecker(r.Client.Temporal())}
	_ = collector.Collect(asking, mostOpen) // The next stack goes on with them.
	r.wiper.wipeOrWarn(ctx)
}
