package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// agent is the official SDK's client, connected to dcctl mcp.
type agent struct {
	*sdk.ClientSession
	w *e2e.World

	mutex    sync.Mutex
	progress []string
}

func startAgent(w *e2e.World, args ...string) *agent {
	w.Helper()
	a := &agent{w: w}
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) {
			a.mutex.Lock()
			defer a.mutex.Unlock()
			a.progress = append(a.progress, note.Params.Message)
		},
	})
	var err error
	a.ClientSession, err = client.Connect(w.Context(), &sdk.CommandTransport{Command: w.Command(append([]string{"mcp"}, args...)...), TerminateDuration: e2e.Timeout}, nil)
	w.Must(err)
	w.Cleanup(func() { _ = a.Close() })
	return a
}

func (a *agent) heard() string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return strings.Join(a.progress, "|")
}

type toolReply struct {
	Run, Answer, Error string
	Status             event.Status
	WaitingFor         []string `json:"waiting_for"`
	Changed            []string `json:"changed_files"`

	text    string
	isError bool
}

func (a *agent) try(tool, arguments string) (reply toolReply, err error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	params.SetProgressToken(tool)
	result, err := a.CallTool(a.w.Context(), params)
	if err != nil {
		return reply, err
	}
	reply.text = result.Content[0].(*sdk.TextContent).Text
	reply.isError = result.IsError
	if result.StructuredContent != nil {
		err = json.Unmarshal([]byte(reply.text), &reply)
	}
	return reply, err
}

func (a *agent) call(tool, arguments string) toolReply {
	a.w.Helper()
	reply, err := a.try(tool, arguments)
	a.w.Must(err)
	if reply.Run == "" {
		a.w.Fatalf("%s %s: %s", tool, arguments, reply.text)
	}
	return reply
}

func (a *agent) on(tool, run string) toolReply {
	a.w.Helper()
	return a.call(tool, fmt.Sprintf(`{"run":%q}`, run))
}

func (a *agent) outcome(tool, arguments string) toolReply {
	a.w.Helper()
	return a.on("result", a.call(tool, arguments).Run)
}

func (a *agent) isRefused(tool, arguments, why string) {
	a.w.Helper()
	if reply, err := a.try(tool, arguments); err == nil && !reply.isError || !strings.Contains(fmt.Sprint(reply.text, err), why) {
		a.w.Errorf("%s %s: got %s, %v; want a refusal with %q", tool, arguments, reply.text, err, why)
	}
}

func TestMCPServer(t *testing.T) {
	w := e2e.NewWorld(t)
	w.WriteFile("skills/greet.dml", `module_doc("Greets someone.").
		:- consult("lib/words").
		:- param(times, "How often", 1).
		:- param(host, "Who greets", "nobody").
		agent_main(Name) :- output("Thinking..."), task("Greet {Name}. Store it in Text.", string(Text)), mark(Mark),
			param(times, Times), Twice is 2 * Times, answer("{Text}{Mark} {Twice} {host}").
		agent_main :- answer("nobody came").`)
	w.WriteFile("skills/lib/words.dml", `mark("!").`)
	w.WriteFile("skills/helpers.dml", `helper.`)
	w.WriteFile("skills/run.dml", `agent_main :- exec(pi_bash("echo", ["hi"]), R) -> answer(R.stdout) ; answer(refused).`)
	w.WriteFile("skills/ask me.dml", `agent_main :- input("Sure?", Reply), answer("{Reply} {tag}").`)
	w.WriteFile("skills/copy.dml", `agent_main :- read_file("in.txt", Text), write_file("out.txt", Text).`)

	w.WriteFile("outside.dml", `agent_main :- answer(outside).`)
	w.Must(os.Symlink("../outside.dml", filepath.Join(w.Dir, "skills/linked.dml")))
	w.Must(os.Symlink("..", filepath.Join(w.Dir, "skills/up")))
	w.Must(syscall.Mkfifo(filepath.Join(w.Dir, "skills/pipe.dml"), 0o600))
	for name, clause := range map[string]string{
		"parent":   `:- consult("../outside.dml").`,
		"absolute": fmt.Sprintf(`later :- consult(%q).`, filepath.Join(w.Dir, "outside.dml")),
		"through":  `:- use_module("up/outside").`,
		"script":   `script_file(s, "up/outside.dml").`,
	} {
		w.WriteFile("skills/"+name+".dml", clause+" agent_main.")
	}

	w.Subtest("skills lists what stays inside the folder", func(w *e2e.World) {
		listed := w.Dcctl("skills", "skills").Exits(0, "linked.dml: error", "pipe.dml: error", "parent.dml:1", "absolute.dml:1", "through.dml:1", "script.dml:1", "inside the folder")
		e2e.Equal(w, "the list", strings.Join(strings.Fields(listed.Stdout), " "),
			"SKILL ARGUMENTS PARAMETERS DESCRIPTION ask me - tag - copy - - - greet Name | - times host Greets someone. run - - -")
		w.RequireMentions("the JSON", w.Dcctl("skills", "skills", "--json").Stdout, `"arguments":[["Name"],[]],"parameters":[{"name":"times","description":"How often","default":1}`)
		w.Dcctl("skills", "missing").Exits(2, "missing")
		w.Dcctl("mcp", "skills/lib").Exits(2, "no skill to serve")
		w.Dcctl("mcp", "skills", "--deny", "bsah").Exits(2, "matches no tool")
		w.Dcctl("mcp", "skills", "--workspace", "missing").Exits(2, "not a folder")
		w.WriteFile("twins/a b.dml", "agent_main.")
		w.WriteFile("twins/a_b.dml", "agent_main.")
		w.Dcctl("mcp", "twins").Exits(2, "start_a_b")
		e2e.Equal(w, "what a server without a client prints", w.Dcctl("mcp", "skills").Exits(0).Stdout, "")
	})

	w.Subtest("tools come from the skills' own words", func(w *e2e.World) {
		tools, err := startAgent(w, "skills", "--param", "host=Bo").ListTools(w.Context(), nil)
		w.Must(err)
		var names []string
		for _, tool := range tools.Tools {
			names = append(names, tool.Name)
			schema, _ := json.Marshal(tool.InputSchema)
			switch tool.Name {
			case "start_greet":
				w.RequireMentions("the description", tool.Description, "Greets someone.", "Name, or no argument")
				e2e.Equal(w, "the schema", string(schema), `{"additionalProperties":false,"properties":{"Name":{"type":"string"},"times":{"description":"How often (default 1)","type":"integer"}},"type":"object"}`)
			case "start_ask_me":
				w.RequireMentions("the schema", string(schema), `"required":["tag"]`)
			}
		}
		e2e.Equal(w, "the tools", strings.Join(names, " "), "cancel result start_ask_me start_copy start_greet start_run status")
	})

	w.Subtest("start, status and result, with progress", func(w *e2e.World) {
		ready := make(chan struct{})
		w.Model.Use(modeltest.Always(modeltest.Once(ready, modeltest.Finish(`"Text":"Hello"`))))
		a := startAgent(w, "skills", "--param", "host=Bo")
		id := a.call("start_greet", `{"Name":"Ada","times":2}`).Run
		e2e.Equal(w, "the status", a.on("status", id).Status, event.Running)
		e2e.Equal(w, "the status when time is up", a.call("result", fmt.Sprintf(`{"run":%q,"wait_seconds":1}`, id)).Status, event.Running)
		close(ready)
		e2e.Equal(w, "the answer", a.on("result", id).Answer, "Hello! 4 Bo")
		w.Until("progress", func() bool { return strings.Contains(a.heard(), "Asking the model") })
		e2e.Equal(w, "how often the output came", strings.Count(a.heard(), "Thinking..."), 1)
		e2e.Equal(w, "the other form", a.outcome("start_greet", `{}`).Answer, "nobody came")

		w.Must(a.Close())
		w.Must(os.Symlink("skills", filepath.Join(w.Dir, "alias")))
		e2e.Equal(w, "the answer from a later server of the folder", startAgent(w, "alias").on("result", id).Answer, "Hello! 4 Bo")
		w.WriteFile("others/other.dml", "agent_main.")
		startAgent(w, "others").isRefused("status", fmt.Sprintf(`{"run":%q}`, id), "no run of that id")
	})

	w.Subtest("only a person settles a request", func(w *e2e.World) {
		a := startAgent(w, "skills")
		waiting := a.outcome("start_run", `{}`)
		e2e.Equal(w, "what it waits for", fmt.Sprint(waiting.Status, waiting.WaitingFor), "waiting[a person's approval of: echo hi]")
		a.isRefused("approve", fmt.Sprintf(`{"run":%q}`, waiting.Run), "unknown tool")
		a.isRefused("result", fmt.Sprintf(`{"run":%q,"approved":true}`, waiting.Run), "approved")
		w.Dcctl("approve", waiting.Run).Exits(0)
		e2e.Equal(w, "the answer", a.on("result", waiting.Run).Answer, "hi\n")

		asking := a.outcome("start_ask_me", `{"tag":"t"}`)
		e2e.Equal(w, "what it waits for", fmt.Sprint(asking.WaitingFor), "[a person's reply to: Sure?]")
		e2e.Equal(w, "the status", a.on("cancel", asking.Run).Status, event.Cancelled)
		e2e.Equal(w, "its result is an error", a.on("result", asking.Run).isError, true)
	})

	w.Subtest("the client sets nothing but a skill's own inputs", func(w *e2e.World) {
		a := startAgent(w, "skills", "--param", "host=Bo", "--deny", "bash", "--max-runs", "2")
		for _, name := range []string{"allow", "policy", "workspace", "workspace_path", "gas_limit", "model", "host", "HOST", "Times"} {
			a.isRefused("start_greet", fmt.Sprintf(`{"Name":"Ada",%q:"x"}`, name), name)
		}
		a.isRefused("start_greet", `{"times":"many"}`, "times")
		a.isRefused("start_ask_me", `{}`, "tag")
		for _, tool := range []string{"start_../outside", "start_linked", "start_parent", "start_helpers"} {
			a.isRefused(tool, `{}`, "unknown tool")
		}
		w.WriteFile("skills/run.dml", `agent_main :- answer(edited).`)
		e2e.Equal(w, "the operator's rule, on the skill as it was", a.outcome("start_run", `{}`).Answer, "refused")
		w.RequireMentions("a run without a workspace", a.outcome("start_copy", `{}`).Error, "in.txt")
		a.isRefused("start_run", `{}`, "all the 2 runs")
	})

	w.Subtest("others' runs are out of reach", func(w *e2e.World) {
		a := startAgent(w, "skills")
		theirs := w.Start(`agent_main :- input("Secret?", _).`)
		w.Pending(theirs, "req-1")
		for _, tool := range []string{"status", "result", "cancel"} {
			for _, id := range []string{theirs, "", ".", "../..", "greet-0000000000"} {
				a.isRefused(tool, fmt.Sprintf(`{"run":%q}`, id), "this server has started no run of that id")
			}
		}
		e2e.Equal(w, "their run", w.Show(theirs).Status, event.Waiting)
	})

	w.Subtest("the operator's workspace, budget and model", func(w *e2e.World) {
		w.WriteFile("project/in.txt", "tide")
		e2e.Equal(w, "the changes", fmt.Sprint(startAgent(w, "skills", "--workspace", "project").outcome("start_copy", `{}`).Changed), "[out.txt]")
		e2e.Equal(w, "the file", w.ReadFile("project/out.txt"), "tide")
		w.Model.Use(modeltest.Always(modeltest.Say("Let me think.")))
		failed := startAgent(w, "skills", "--budget-calls", "2").outcome("start_greet", `{"Name":"Ada"}`)
		w.RequireMentions("the failure", fmt.Sprint(failed.isError, " ", failed.Error), "true ", "budget of 2 model calls")
		startAgent(w.With("DCCTL_MODEL="), "skills").isRefused("start_greet", `{"Name":"Ada"}`, "DCCTL_MODEL")
	})
}
