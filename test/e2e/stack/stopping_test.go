package stack

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestDown(t *testing.T) {
	w := e2e.NewWorld(t)
	folder := stack.FolderIn(w.Home)
	calls := func(text string) int { return len(w.Model.Requests(text)) }
	release := make(chan struct{})
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		if strings.Contains(r.Task, "Second") && calls("Second") == 1 {
			return modeltest.Hang
		}
		return modeltest.Once(release, modeltest.Finish(`"R":"r","Q":"q"`))
	})
	w.Dcctl("submit", w.Skill(`agent_main :- answer(early).`), "--id", "ended").Prints("early")
	w.Start(`agent_main :- prompt("First in R", string(R)), prompt("Second in Q", string(Q)), answer("{R}{Q}").`, "--id", "open")
	w.Until("the first call", func() bool { return calls("First") == 1 })

	down := w.Command("down")
	progress, err := down.StderrPipe()
	w.Must(err)
	w.Must(down.Start())
	said, err := bufio.NewReader(progress).ReadString('\n')
	w.Must(err)
	e2e.Equal(w, "what down says", said, "Waiting for 1 model call of open to finish.\n")
	e2e.Equal(w, "the status meanwhile", w.Show("open").Status, event.Running)
	close(release)
	w.Must(down.Wait())

	keyless := w.With("OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	keyless.Dcctl("list").Exits(0, "paused")
	e2e.Equal(w, "calls that the run has", w.Show("open").Usage.Calls, 1)
	w.Dcctl("result", "ended").Prints("early")
	w.Dcctl("steps", "open").Exits(0, "paused")
	keyless.Dcctl("tools").Exits(0, "paused")
	if report := keyless.Dcctl("doctor").Stdout; !strings.Contains(report, "one answered on the task queue") {
		t.Errorf("doctor finds no worker on a paused stack:\n%s", report)
	}
	e2e.Equal(w, "calls after reading", calls(""), 1)

	w.Dcctl("up").Exits(0, "Restarting")
	w.Until("the second call", func() bool { return calls("Second") == 1 })
	w.Dcctl("down", "--now").Exits(0, "stopped")
	e2e.Equal(w, "paused", folder.IsPaused(), true)
	w.Dcctl("result", "open").Prints("rq")
	e2e.Equal(w, "first calls", calls("First"), 1)
	e2e.Equal(w, "second calls", calls("Second"), 2)
}
