package storage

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

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// fill takes the last byte of a disk, and any that comes free, until makeRoom is called.
func fill(w *e2e.World, disk string) (makeRoom func()) {
	ballast, err := os.Create(filepath.Join(disk, "ballast"))
	w.Must(err)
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
	return func() { w.Must(errors.Join(ballast.Close(), os.Remove(ballast.Name()))) }
}

func TestAFullDiskLosesNoRun(t *testing.T) {
	w := newWorldWithOwnMounts(t)
	if w == nil {
		return
	}
	disk := mountHome(w, "-t", "tmpfs", "-o", "size=96m", "small")
	isFull := make(chan struct{})
	long := strings.Repeat("long ", 1000)
	w.Model.Use(modeltest.Always(modeltest.Once(isFull, modeltest.Finish(`"Text":"`+long+`"`))))
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		modeltest.Once(isFull, func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, long) })(out, r)
	}))
	defer site.Close()
	defer site.CloseClientConnections()

	calling := w.Start(`agent_main :- task("Write, in Text.", string(Text)), write_file("a.txt", Text), size_file("a.txt", N), answer(N).`)
	// This command fails while it cannot write, which must not become its result.
	writing := w.Start(`agent_main(Url) :- exec(pi_bash(curl, ["-s", "-o", "page", Url]), R), size_file("page", N), Code = R.exitCode, answer("{Code} {N}").`,
		site.URL, "--allow", "bash:curl")
	asking := w.Start(`agent_main :- input("Name?", Name), exec(pi_bash(printf, [Name]), R), answer(R.stdout).`, "--allow", "bash:printf")
	w.Pending(asking, "req-1")
	w.Until("the calls to be in flight", func() bool { return len(w.Model.Requests("")) == 1 && visits.Load() == 1 })

	makeRoom := fill(w, disk)
	close(isFull)
	w.Dcctl("submit", "--id", "refused", w.Skill(`agent_main :- answer(never).`)).Exits(4, "is full")
	w.Dcctl("reply", asking, "Bo").Exits(4, "is full")
	w.Dcctl("list").Exits(0, "is full")
	// This is longer than all the attempts of a command would take, and lets every timeout pass.
	time.Sleep(30 * time.Second)
	if calls := len(w.Model.Requests("")) + int(visits.Load()); calls > 4 {
		w.Errorf("%d calls were made for two steps, though none could be recorded", calls)
	}

	makeRoom()
	w.Dcctl("result", calling).Prints("5000")
	w.Dcctl("result", writing).Prints("0 5000")

	makeRoom = fill(w, disk)
	killStack(w, w.Stack().PID)
	w.Dcctl("up").Exits(4, "is full")
	makeRoom()
	w.Dcctl("reply", asking, "Ada").Exits(0)
	w.Dcctl("result", asking).Prints("Ada")
	w.Dcctl("show", "refused").Exits(2, "no such run")
}
