package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// fill takes the last byte of a disk, and any that comes free, until makeRoom is called.
func (w *world) fill(disk string) (makeRoom func()) {
	ballast, err := os.Create(filepath.Join(disk, "ballast"))
	w.must(err)
	grow := func() (err error) {
		for page := make([]byte, 4096); err == nil; {
			_, err = ballast.Write(page)
		}
		return err
	}
	if err := grow(); !errors.Is(err, syscall.ENOSPC) {
		w.Fatal(err)
	}
	go func() {
		for errors.Is(grow(), syscall.ENOSPC) {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	return func() { w.must(errors.Join(ballast.Close(), os.Remove(ballast.Name()))) }
}

func TestAFullDiskLosesNoRun(t *testing.T) {
	w := newWorldWithOwnMounts(t)
	if w == nil {
		return
	}
	disk := w.mountHome("-t", "tmpfs", "-o", "size=96m", "small")
	isFull := make(chan struct{})
	long := strings.Repeat("long ", 1000)
	w.model.Use(modeltest.Always(modeltest.Once(isFull, modeltest.Finish(`"Text":"`+long+`"`))))
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		modeltest.Once(isFull, func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, long) })(out, r)
	}))
	defer site.Close()
	defer site.CloseClientConnections()

	calling := w.start(`agent_main :- task("Write, in Text.", string(Text)), write_file("a.txt", Text), size_file("a.txt", N), answer(N).`)
	// This command fails while it cannot write, which must not become its result.
	writing := w.start(`agent_main(Url) :- exec(pi_bash(curl, ["-s", "-o", "page", Url]), R), size_file("page", N), Code = R.exitCode, answer("{Code} {N}").`,
		site.URL, "--allow", "bash:curl")
	asking := w.start(`agent_main :- input("Name?", Name), exec(pi_bash(printf, [Name]), R), answer(R.stdout).`, "--allow", "bash:printf")
	w.pending(asking, "req-1")
	w.until("the calls to be in flight", func() bool { return len(w.model.Requests("")) == 1 && visits.Load() == 1 })

	makeRoom := w.fill(disk)
	close(isFull)
	w.dcctl("submit", "--id", "refused", w.skill(`agent_main :- answer(never).`)).exits(4, "is full")
	w.dcctl("reply", asking, "Bo").exits(4, "is full")
	w.dcctl("list").exits(0, "is full")
	// This is longer than all the attempts of a command would take, and lets every timeout pass.
	time.Sleep(30 * time.Second)
	if calls := len(w.model.Requests("")) + int(visits.Load()); calls > 4 {
		w.Errorf("%d calls were made for two steps, though none could be recorded", calls)
	}

	makeRoom()
	w.dcctl("result", calling).prints("5000")
	w.dcctl("result", writing).prints("0 5000")

	makeRoom = w.fill(disk)
	w.killStack(w.stack().PID)
	w.dcctl("up").exits(4, "is full")
	makeRoom()
	w.dcctl("reply", asking, "Ada").exits(0)
	w.dcctl("result", asking).prints("Ada")
	w.dcctl("show", "refused").exits(2, "no such run")
}
