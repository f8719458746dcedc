package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// These tests drive dcctl as a person would, against its real local stack and a scripted model.
// The test binary stands in for dcctl, so that the servers are linked once.
const asDcctl = "DCCTL_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asDcctl) != "" {
		if slices.Contains(os.Args, "--foreground") {
			giveStackItsOwnPorts()
		}
		main()
	}
	// These tests mostly wait, so two at a time would leave a small machine idle. The command line can still say otherwise.
	if err := flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 4))); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// giveStackItsOwnPorts has a new stack start on ports that nothing else is given: neither the usual ones, nor the kernel's.
// A stack whose port is taken while it is down comes back on another, where its workers and watchers never find it.
func giveStackItsOwnPorts() {
	home, err := settings.Home()
	if err != nil {
		return
	}
	file, err := os.OpenFile(filepath.Join(string(stack.FolderIn(home)), "stack.json"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		// The stack has had ports before, or has no folder.
		return
	}
	defer file.Close()
	// Stacks that start at about the same time have different process ids.
	const lowest, stacks = 10000, 3000
	first := lowest + 3*(os.Getpid()%stacks)
	fmt.Fprintf(file, `{"temporal": "127.0.0.1:%d", "ui": "http://127.0.0.1:%d", "nats": "nats://127.0.0.1:%d"}`, first, first+1, first+2)
}

const (
	apiKey = "sk-test-5b1e77c0d9"
	// patience is far more than anything takes; it only turns a hang into a failure.
	patience = 3 * time.Minute
)

// world is a person's machine: a home for dcctl, a working folder, a shell's environment and a model.
type world struct {
	*testing.T
	home, dir string
	env       []string
	model     *modeltest.Server
	// program is another build of dcctl, or empty for this one.
	program string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{T: t, home: filepath.Join(t.TempDir(), "home #1?"), dir: t.TempDir()}
	w.model = modeltest.Start(modeltest.Always(modeltest.Fail(400, "", "no model call was expected")))
	w.env = []string{
		asDcctl + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "DCCTL_HOME=" + w.home,
		"DCCTL_MODEL=scripted", "OPENAI_API_KEY=" + apiKey, "OPENAI_BASE_URL=" + w.model.URL,
	}
	t.Cleanup(func() {
		// Earlier builds lack the flag, and never wait.
		if w.dcctl("down", "--now").code != 0 && w.program != "" {
			w.dcctl("down")
		}
		w.model.Close()
	})
	return w
}

// run runs a subtest that shares the world's stack.
func (w *world) run(name string, test func(w *world)) {
	w.Run(name, func(t *testing.T) {
		inner := *w
		inner.T = t
		test(&inner)
	})
}

// with returns the world as a shell with more variables sees it.
func (w *world) with(env ...string) *world {
	other := *w
	other.env = slices.Concat(w.env, env)
	return &other
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) file(name, content string) string {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	return name
}

func (w *world) skill(source string) string { return w.file("skill.dml", source) }

func (w *world) example(name string) string {
	path, err := filepath.Abs(filepath.Join("..", "..", "examples", name))
	w.must(err)
	return path
}

func (w *world) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.Context()), patience)
	w.Cleanup(cancel)
	program, err := os.Executable()
	w.must(err)
	command := exec.CommandContext(ctx, cmp.Or(w.program, program), args...)
	command.Dir = w.dir
	command.Env = w.env
	return command
}

type result struct {
	*world
	args           []string
	stdout, stderr string
	code           int
}

func (w *world) dcctl(args ...string) result {
	var stdout, stderr bytes.Buffer
	command := w.command(args...)
	command.Stdout = &stdout
	command.Stderr = &stderr
	_ = command.Run() // The exit code says it all.
	return result{w, args, stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// exits requires an exit code, and some texts on standard error.
func (r result) exits(code int, mentions ...string) result {
	r.Helper()
	if r.code != code || slices.ContainsFunc(mentions, func(text string) bool { return !strings.Contains(r.stderr, text) }) {
		r.Fatalf("dcctl %q exited with %d; want %d and the words %q\nstdout: %.2000s\nstderr: %.2000s", r.args, r.code, code, mentions, r.stdout, r.stderr)
	}
	return r
}

// prints requires success with exactly this line on standard output.
func (r result) prints(line string) result {
	r.Helper()
	if r.exits(0).stdout != line+"\n" {
		r.Fatalf("dcctl %q printed %.2000q, want %.2000q", r.args, r.stdout, line)
	}
	return r
}

// start submits a skill, and returns the run's id.
func (w *world) start(source string, args ...string) string {
	w.Helper()
	return strings.TrimSpace(w.dcctl(append([]string{"submit", "--detach", w.skill(source)}, args...)...).exits(0).stdout)
}

func (w *world) show(id string) (state durableclause.State) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.dcctl("show", id, "--json").exits(0).stdout), &state))
	return state
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("gave up waiting for " + what)
		}
	}
}

// pending waits for a run to open the request of this id.
func (w *world) pending(run, id string) (request durableclause.Request) {
	w.Helper()
	w.until("request "+id, func() bool {
		state := w.show(run)
		if state.Status.Final() {
			w.Fatalf("the run ended without %s: %+v", id, state)
		}
		if len(state.Pending) > 0 {
			request = state.Pending[0]
		}
		return request.ID == id
	})
	return request
}

// events returns all that watch prints, having checked that its numbered events are whole.
func (w *world) events(id string) (events []event.Event) {
	w.Helper()
	for line := range strings.Lines(w.dcctl("watch", id, "--json").stdout) {
		var e event.Event
		w.must(json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	w.requireWhole(events)
	return events
}

func (w *world) requireWhole(events []event.Event) {
	w.Helper()
	var seq int64
	for _, e := range events {
		if e.Seq != 0 {
			seq++
			if e.Seq != seq {
				w.Fatalf("event %d is numbered %d", seq, e.Seq)
			}
		}
	}
	if len(events) == 0 || events[len(events)-1].Type != event.Finished {
		w.Fatalf("the events do not end with finished: %+v", events)
	}
}

// contents joins the contents of the events of one type.
func contents(events []event.Event, kind event.Type) string {
	var texts []string
	for _, e := range events {
		if e.Type == kind {
			texts = append(texts, e.Content)
		}
	}
	return strings.Join(texts, "|")
}

func equal[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) stack() stack.Info {
	w.Helper()
	info, running := stack.FolderIn(w.home).Running()
	if !running {
		w.Fatal("the local stack is not running")
	}
	return info
}

// crash kills the world's own stack without warning, and starts it again.
func (w *world) crash() {
	w.Helper()
	w.killAndWait()
	w.dcctl("up").exits(0)
}

func (w *world) killAndWait() {
	w.Helper()
	w.must(syscall.Kill(w.stack().PID, syscall.SIGKILL))
	w.until("the stack to die", func() bool {
		_, running := stack.FolderIn(w.home).Running()
		return !running
	})
}

func (w *world) client() *durableclause.Client {
	w.Helper()
	client, err := durableclause.Dial(w.Context(), w.stack().ClientOptions(settings.Settings{Home: w.home}))
	w.must(err)
	w.Cleanup(client.Close)
	return client
}
