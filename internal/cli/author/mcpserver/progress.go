package mcpserver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

// follow waits for a run to end, or for the time to pass. Given a call, it also sends that call progress, and stops at
// a request that is open and that the client has not seen: one that it knows must not turn its waiting into polling.
func (s *Server) follow(ctx context.Context, run *durableclause.Run, wait time.Duration, call *mcp.CallToolRequest) (err error) {
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	go func() {
		select {
		case <-s.closing:
			stop()
		case <-waiting.Done():
		}
	}()
	for e, failure := range run.Events(waiting) {
		err = failure
		if e.Type == event.Finished {
			// The event comes a moment before the end.
			_, err = run.Wait(waiting)
		}
		if err != nil || call == nil || !s.isUnseen(run.ID, e.Seq) {
			continue
		}
		if token, message := call.Params.GetProgressToken(), describe(e); token != nil && message != "" {
			// A client that has gone ends the call by other means.
			_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(e.Seq), Message: message})
		}
		if (e.Type == event.ApprovalRequired || e.Type == event.InputRequired) && isPending(waiting, run, e.Request) {
			break
		}
	}
	if waiting.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (s *Server) isUnseen(run string, seq int64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isNew := seq > s.reported[run]
	s.reported[run] = max(s.reported[run], seq)
	return isNew
}

func isPending(ctx context.Context, run *durableclause.Run, request string) bool {
	state, _ := run.State(ctx) // Without it, the wait goes on.
	return slices.ContainsFunc(state.Pending, func(open durableclause.Request) bool { return open.ID == request })
}

// describe returns "" for an event that is no progress.
func describe(e event.Event) string {
	switch {
	case e.Type == event.Output:
		return e.Content
	case e.Type == event.ModelCall:
		return "Asking the model: " + e.Content
	case e.Type == event.ToolCall && e.ToolState == event.ToolStarting:
		return "Calling " + cmp.Or(e.ToolSummary, effect.Headline(e.ToolName+" "+string(e.ToolArgs)))
	case e.Type == event.ApprovalRequired, e.Type == event.InputRequired:
		return "Waiting for a person"
	}
	return ""
}
