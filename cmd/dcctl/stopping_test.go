package main

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestDown(t *testing.T) {
	w := newWorld(t)
	folder := stack.FolderIn(w.home)
	calls := func(text string) int { return len(w.model.Requests(text)) }
	release := make(chan struct{})
	w.model.Use(func(r modeltest.Request) http.HandlerFunc {
		if strings.Contains(r.Task, "Second") && calls("Second") == 1 {
			return modeltest.Hang
		}
		return modeltest.Once(release, modeltest.Finish(`"R":"r","Q":"q"`))
	})
	w.dcctl("submit", w.skill(`agent_main :- answer(early).`), "--id", "ended").prints("early")
	w.start(`agent_main :- prompt("First in R", string(R)), prompt("Second in Q", string(Q)), answer("{R}{Q}").`, "--id", "open")
	w.until("the first call", func() bool { return calls("First") == 1 })

	down := w.command("down")
	progress, err := down.StderrPipe()
	w.must(err)
	w.must(down.Start())
	said, err := bufio.NewReader(progress).ReadString('\n')
	w.must(err)
	equal(w, "what down says", said, "Waiting for 1 model call of open to finish.\n")
	equal(w, "the status meanwhile", w.show("open").Status, event.Running)
	close(release)
	w.must(down.Wait())

	keyless := w.with("OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	keyless.dcctl("list").exits(0, "paused")
	equal(w, "calls that the run has", w.show("open").Usage.Calls, 1)
	w.dcctl("result", "ended").prints("early")
	w.dcctl("steps", "open").exits(0, "paused")
	keyless.dcctl("tools").exits(0, "paused")
	equal(w, "calls after reading", calls(""), 1)

	w.dcctl("up").exits(0, "Restarting")
	w.until("the second call", func() bool { return calls("Second") == 1 })
	w.dcctl("down", "--now").exits(0, "stopped")
	equal(w, "paused", folder.IsPaused(), true)
	w.dcctl("result", "open").prints("rq")
	equal(w, "first calls", calls("First"), 1)
	equal(w, "second calls", calls("Second"), 2)
}
