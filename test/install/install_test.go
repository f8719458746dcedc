package install

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// shell runs commands in one folder with one environment.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) with(env ...string) shell {
	return shell{T: s.T, dir: s.dir, env: slices.Concat(s.env, env)}
}

func (s shell) in(dir string) shell { return shell{T: s.T, dir: dir, env: s.env} }

func (s shell) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shell) command(program string, args ...string) *exec.Cmd {
	// This only turns a hang into a failure. It allows for a first build.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.Context()), 15*time.Minute)
	s.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = s.dir
	command.Env = s.env
	return command
}

func (s shell) run(program string, args ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	command := s.command(program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		s.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s shell) equal(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// newUser returns the shell of someone who has only this dcctl and a scripted model, in an empty folder.
func newUser(t *testing.T, dcctl string) (shell, *modeltest.Server) {
	model := modeltest.Start(func(r modeltest.Request) http.HandlerFunc {
		if strings.Contains(r.Task, "Draft") {
			return modeltest.Finish(`"Draft":["tidal power"]`)
		}
		return modeltest.Finish(`"Findings":[],"Summary":"In places.","Report":"In places."`)
	})
	home := t.TempDir()
	user := shell{
		T:   t,
		dir: t.TempDir(),
		env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DCCTL_MODEL=scripted", "OPENAI_BASE_URL=" + model.URL},
	}
	t.Cleanup(func() {
		user.run(dcctl, "down")
		model.Close()
	})
	return user, model
}

// research runs two of the examples.
func research(t *testing.T, dcctl, examples string) {
	user, _ := newUser(t, dcctl)
	if user.run(dcctl, "submit", filepath.Join(examples, "river_crossing.dml")) == "" {
		t.Error("the river crossing has no answer")
	}
	id := user.run(dcctl, "submit", "--detach", filepath.Join(examples, "research.dml"), "Is tidal power viable?")
	for state := (durableclause.State{Status: event.Running}); state.Status == event.Running; time.Sleep(20 * time.Millisecond) {
		user.must(json.Unmarshal([]byte(user.run(dcctl, "show", id, "--json")), &state))
	}
	user.run(dcctl, "reply", id, "ok")
	user.equal("the report", user.run(dcctl, "result", id), "In places.\n\nNo source was found for this.")
}

func TestWhatPeopleInstall(t *testing.T) {
	if os.Getenv("DCCTL_TEST_INSTALL") == "" {
		t.Skip("it links dcctl twice; 'task test-install' runs it")
	}
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	builder := shell{T: t, dir: checkout, env: os.Environ()}
	bin := t.TempDir()
	builder.must(err)
	builder.with("GOBIN="+bin).run("go", "install", "./cmd/dcctl")
	dcctl := filepath.Join(bin, "dcctl")

	t.Run("go install", func(t *testing.T) { research(t, dcctl, filepath.Join(checkout, "examples")) })

	t.Run("a release archive", func(t *testing.T) {
		builder := shell{T: t, dir: checkout, env: os.Environ()}
		dist := t.TempDir()
		builder.run("task", "release", "VERSION=test", "DIST="+dist)
		archive := strings.Fields(builder.in(dist).run("cat", "SHA256SUMS"))[1]
		builder.in(dist).run("tar", "-xzf", archive)
		unpacked := filepath.Join(dist, strings.TrimSuffix(archive, ".tar.gz"))
		if version := builder.run(filepath.Join(unpacked, "dcctl"), "--version"); !strings.HasPrefix(version, "dcctl version test (commit ") {
			t.Errorf("the release calls itself %q", version)
		}
		research(t, filepath.Join(unpacked, "dcctl"), filepath.Join(unpacked, "examples"))
	})

	t.Run("a module of one's own", func(t *testing.T) {
		program := buildOutside(shell{T: t, dir: checkout, env: os.Environ()})
		user, model := newUser(t, dcctl)
		user.run(dcctl, "up")

		first := user.command(program, "start")
		first.Stderr = t.Output()
		said, err := first.StdoutPipe()
		user.must(err)
		user.must(first.Start())
		key, err := bufio.NewReader(said).ReadString('\n')
		user.must(err)
		user.must(first.Process.Kill())
		_ = first.Wait() // It reports the kill.

		user.equal("what the second process saw", user.run(program, "attach"), "output: writing\nIn places. Sent on attempt 2 with the key "+strings.TrimSpace(key))
		if calls := len(model.Requests("")); calls != 1 {
			t.Errorf("the model was called %d times, want once", calls)
		}
	})
}

// buildOutside builds testdata/outside as a module that takes this one, as it is in the checkout now, from a git repository.
func buildOutside(builder shell) (program string) {
	repository, outside := builder.TempDir(), builder.TempDir()
	// Fixed dates give the same files the same version, so that the module cache does not grow with each run.
	git := builder.with("GIT_AUTHOR_DATE=2025-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2025-01-01T00:00:00Z", "GIT_DIR="+repository)
	git.run("git", "init", "--quiet", "--bare", "--initial-branch=main")
	git.run("git", "--work-tree=.", "add", "--all")
	git.run("git", "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false", "commit", "--quiet", "--message=Snapshot")

	builder.must(os.CopyFS(outside, os.DirFS(filepath.Join("testdata", "outside"))))
	// With these sums, no checksum database has to be asked.
	builder.run("cp", "go.sum", outside)
	author := builder.in(outside).with("GOWORK=off", "GOPRIVATE="+module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	author.run("go", "mod", "init", "example.invalid/outside")
	author.run("go", "get", module+"@"+git.run("git", "rev-parse", "HEAD"))
	author.run("go", "build", "-mod=mod", "-o", "outside", ".")
	program = filepath.Join(outside, "outside")
	if linked := author.run("go", "version", "-m", program); mentionsAServer(linked) || !strings.Contains(linked, "go.temporal.io/sdk") {
		builder.Errorf("the program should link Temporal's SDK and no server:\n%s", linked)
	}
	return program
}
