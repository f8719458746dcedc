package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/durableclause/durableclause/activities/tools/sandbox"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func (w *world) needsSandbox() {
	if box := sandbox.Detect(w.Context()); box.Name != "bwrap" && os.Getenv("CI") == "" {
		w.Skip(box.Unavailable)
	}
}

func (w *world) configure(yaml string) {
	w.must(os.MkdirAll(w.home, 0o700))
	w.must(os.WriteFile(filepath.Join(w.home, "config.yaml"), []byte(yaml), 0o600))
}

func (w *world) site(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func TestSandboxAndPolicy(t *testing.T) {
	w := newWorld(t)
	w.needsSandbox()
	site := w.site(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "reached") })
	const runArgument = shell + `agent_main(Line) :- sh(Line, Out) -> answer("[{Out}]") ; answer(refused).`

	w.run("a command sees nothing of the person or the stack", func(w *world) {
		w.file("private.txt", "private")
		line := fmt.Sprintf(`cat %s/private.txt; ls '%s'; cat /proc/*/environ | grep -c OPENAI; pwd`, w.dir, w.home)
		w.dcctl("submit", w.skill(":- require_sandbox.\n"+runArgument), line, "--allow", "bash").prints("[0\n/workspace\n]")
	})

	w.run("a command cannot use the stack", func(w *world) {
		line := "curl -s -o /dev/null -w '%{http_code}' " + w.stack().UI + "/api/v1/namespaces"
		w.dcctl("submit", w.skill(runArgument), line, "--allow", "bash").prints("[401]")
	})

	w.run("the network can be cut", func(w *world) {
		w.dcctl("submit", w.skill(runArgument), "curl -s "+site, "--allow", "bash").prints("[reached]")
		w.dcctl("submit", "skill.dml", "curl -s "+site, "--allow", "bash", "--network", "none").prints("[]")
	})

	w.run("a whitelist holds inside a tool", func(w *world) {
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			if r.Results == nil {
				return modeltest.Say("", "run", `{"Program":"true"}`, "run", `{"Program":"id"}`)
			}
			return modeltest.Finish(`"R":` + modeltest.Quote(strings.Join(r.Results, " ")))
		})
		w.dcctl("submit", w.skill(`tool(run(Program, Code)) :- exec(pi_bash(Program, []), R), Code = R.exitCode. agent_main :- task("In R.", R), answer(R).`),
			"--allow", "*", "--only", "bash:true").exits(0, "admit only bash:true").prints("0 false")
	})

	w.run("an approval times out, and a late answer is told so", func(w *world) {
		w.dcctl("submit", w.skill(runArgument), "echo hi", "--approval-timeout", "1s", "--id", "late").exits(0, "nobody answered within 1s").prints("refused")
		w.dcctl("approve", "late", "req-1").exits(2, "too late")
		w.dcctl("approve", "late").exits(2, "too late")
	})

	w.run("who, when and why are recorded", func(w *world) {
		id := w.start(runArgument, "exit 3")
		w.pending(id, "req-1")
		w.dcctl("approve", id, "--reason", "harmless").exits(0)
		w.dcctl("result", id).prints("[]")
		if settled := w.show(id).Settled[0]; !settled.Granted || settled.By == "" || settled.At.IsZero() || settled.Reason != "harmless" || settled.Command != "exit 3" {
			w.Errorf("got %+v", settled)
		}
	})

	w.run("no submitter raises the worker's ceiling", func(w *world) {
		w.configure("tools:\n  deny: [bash:id]\n  always_ask: [bash:ls]\n  network: none\n")
		program := w.skill(`agent_main(Program, Word) :- exec(pi_bash(Program, [Word]), R) -> answer(R.exitCode) ; answer(refused).`)
		w.dcctl("submit", program, "id", "root", "--allow", "*").exits(0, "Restarting", "the worker's rules").prints("refused")
		w.dcctl("submit", program, "ls", ".", "--allow", "*", "--approval-timeout", "1ms").prints("refused")
		w.dcctl("submit", program, "curl", site, "--allow", "*").prints("7")
		w.configure("tools:\n  deny: [rm]\n")
		w.dcctl("submit", program, "rm", "x").exits(2, "bash:PROGRAM")
		w.configure("")
	})
}

func TestWithoutASandbox(t *testing.T) {
	w := newWorld(t)
	// With only these on its PATH, the worker finds no sandbox.
	programs := t.TempDir()
	w.must(os.Symlink("/bin/echo", filepath.Join(programs, "echo")))
	w = w.with("PATH=" + programs)
	if !strings.Contains(w.dcctl("tools").exits(0).stderr, "without a sandbox") {
		t.Skip("this system's sandbox is not found through PATH")
	}
	const echo = `agent_main :- exec(pi_bash(echo, ["-n", hi]), R), answer(R.stdout).`

	id := w.start(echo, "--allow", "bash")
	equal(w, "the approval says so", strings.Contains(w.pending(id, "req-1").Prompt, "There is no sandbox"), true)
	w.dcctl("approve", id).exits(0)
	w.dcctl("result", id).prints("hi")
	w.dcctl("submit", w.skill(echo), "--allow", "bash", "--network", "none").exits(1, "needs a sandbox")
	w.dcctl("submit", w.skill(":- require_sandbox.\n"+echo)).exits(2, "requires a sandbox")
	elsewhere := w.with(w.stack().Variables()...).with("DCCTL_HOME="+t.TempDir(), "DCCTL_BLOBS="+filepath.Join(w.home, "data", "blobs"))
	elsewhere.dcctl("submit", "skill.dml").exits(1, "requires a sandbox")

	w.with("DCCTL_SANDBOX=off").dcctl("submit", w.skill(echo), "--allow", "bash").prints("hi")
}

func TestAnAllowedCommandIsRetriedFromTheSameFilesWithTheSameKey(t *testing.T) {
	w := newWorld(t)
	w.needsSandbox()
	var (
		mutex sync.Mutex
		keys  []string
	)
	seen := func() int {
		mutex.Lock()
		defer mutex.Unlock()
		return len(keys)
	}
	gone := make(chan struct{})
	site := w.site(func(out http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		keys = append(keys, r.URL.Path)
		mutex.Unlock()
		if seen() == 1 {
			modeltest.Hang(out, r)
			close(gone)
		}
	})
	id := w.start(shell+`agent_main(Line) :- sh(Line, _), sh(Line, _), read_file(log, Log), answer(Log).`,
		"echo -n x >> log; setsid curl -s "+site+"/$DCCTL_IDEMPOTENCY_KEY", "--allow", "bash")
	w.until("the command", func() bool { return seen() == 1 })
	w.crash()
	<-gone
	w.dcctl("result", id).prints("xx")
	if seen() != 3 || keys[0] != keys[1] || keys[1] == keys[2] || keys[0] == "/" {
		t.Errorf("the keys were %v", keys)
	}
}

func TestResearchTools(t *testing.T) {
	w := newWorld(t)
	var searches atomic.Int32
	site := w.site(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/search":
			out.Header().Set("Content-Type", "text/html")
			fmt.Fprint(out, "<html><script>hidden()</script><p>Tides rise.</p></html>")
		case searches.Add(1) == 1:
			out.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprintf(out, `{"results":[{"title":"On %s","url":"https://example.org/","content":"A snippet."}]}`, r.URL.Query().Get("q"))
		}
	})
	type addition struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	type sum struct {
		Sum int `json:"sum"`
	}
	calculator := mcp.NewServer(&mcp.Implementation{Name: "calculator"}, nil)
	mcp.AddTool(calculator, &mcp.Tool{Name: "add", Description: "Add two numbers."}, func(_ context.Context, _ *mcp.CallToolRequest, in addition) (*mcp.CallToolResult, sum, error) {
		return nil, sum{in.A + in.B}, nil
	})
	w.configure("tools:\n  mcp:\n    calc:\n      url: " + w.site(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return calculator }, nil).ServeHTTP))

	const fetch = `agent_main(Url) :- exec(url_fetch(Url), Page) -> exec(url_fetch(url: Url, save_to: "pages/a.html"), Saved),
		size_file("pages/a.html", Size), Size =:= Saved.size, answer(Page.body) ; answer(refused).`
	const search = `agent_main :- exec(web_search(query: "tides"), Results), answer(Results).`

	w.run("by default private addresses are refused, and search is not set up", func(w *world) {
		w.dcctl("submit", w.skill(fetch), site).prints("refused")
		w.dcctl("submit", w.skill(search)).exits(1, "SEARXNG_URL")
	})

	w.run("MCP tools are listed, and need approval unless allowed", func(w *world) {
		if listed := strings.Join(strings.Fields(w.dcctl("tools").exits(0).stdout), " "); !strings.Contains(listed, "calc_add(a, b) asks Add two numbers.") {
			w.Errorf("got %s", listed)
		}
		const add = `agent_main :- exec(calc_add(2, b: 3), R), answer(R.structured.sum).`
		w.dcctl("submit", w.skill(add), "--allow", "calc_*").prints("5")
		id := w.start(add)
		equal(w, "what is shown", w.pending(id, "req-1").Command, `calc_add {"a":2,"b":3}`)
		w.dcctl("approve", id).exits(0)
		w.dcctl("result", id).prints("5")
		w.dcctl("submit", w.skill(`agent_main :- exec(calc_divide(1, 2), _).`)).exits(1, "no such tool")
	})

	w.run("a skill can write and validate a skill", func(w *world) {
		w.dcctl("submit", w.skill(`agent_main :- exec(write_file("new/s.dml", "agent_main :- lengthh([], _)."), _),
			exec(validate_dml("new/s.dml"), R), R.errors = [Error], sub_string(Error, _, _, _, "length/2"), answer(R.valid).`)).prints("false")
	})

	w.run("the operator can open them up", func(w *world) {
		open := w.with("DCCTL_ALLOW_PRIVATE=127.0.0.1", "SEARXNG_URL="+site)
		open.dcctl("submit", w.skill(fetch), site).prints("Tides rise.")
		open.dcctl("submit", "skill.dml", site, "--network", "none").prints("refused")
		results := open.dcctl("submit", w.skill(search)).exits(0, "trying again").stdout
		equal(w, "the results", strings.HasPrefix(results, "1. On tides"), true)
	})
}
