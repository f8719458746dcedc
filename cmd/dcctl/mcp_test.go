package main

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
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// agent is the official SDK's client, connected to dcctl mcp.
type agent struct {
	*sdk.ClientSession
	w *world

	mutex    sync.Mutex
	progress []string
}

func (w *world) agent(args ...string) *agent {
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
	a.ClientSession, err = client.Connect(w.Context(), &sdk.CommandTransport{Command: w.command(append([]string{"mcp"}, args...)...), TerminateDuration: patience}, nil)
	w.must(err)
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
	a.w.must(err)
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
	w := newWorld(t)
	w.file("skills/greet.dml", `module_doc("Greets someone.").
		:- consult("lib/words").
		:- param(times, "How often", 1).
		:- param(host, "Who greets", "nobody").
		agent_main(Name) :- output("Thinking..."), task("Greet {Name}. Store it in Text.", string(Text)), mark(Mark),
			param(times, Times), Twice is 2 * Times, answer("{Text}{Mark} {Twice} {host}").
		agent_main :- answer("nobody came").`)
	w.file("skills/lib/words.dml", `mark("!").`)
	w.file("skills/helpers.dml", `helper.`)
	w.file("skills/run.dml", `agent_main :- exec(pi_bash("echo", ["hi"]), R) -> answer(R.stdout) ; answer(refused).`)
	w.file("skills/ask me.dml", `agent_main :- input("Sure?", Reply), answer("{Reply} {tag}").`)
	w.file("skills/copy.dml", `agent_main :- read_file("in.txt", Text), write_file("out.txt", Text).`)

	w.file("outside.dml", `agent_main :- answer(outside).`)
	w.must(os.Symlink("../outside.dml", filepath.Join(w.dir, "skills/linked.dml")))
	w.must(os.Symlink("..", filepath.Join(w.dir, "skills/up")))
	w.must(syscall.Mkfifo(filepath.Join(w.dir, "skills/pipe.dml"), 0o600))
	for name, clause := range map[string]string{
		"parent":   `:- consult("../outside.dml").`,
		"absolute": fmt.Sprintf(`later :- consult(%q).`, filepath.Join(w.dir, "outside.dml")),
		"through":  `:- use_module("up/outside").`,
		"script":   `script_file(s, "up/outside.dml").`,
	} {
		w.file("skills/"+name+".dml", clause+" agent_main.")
	}

	w.run("skills lists what stays inside the folder", func(w *world) {
		listed := w.dcctl("skills", "skills").exits(0, "linked.dml: error", "pipe.dml: error", "parent.dml:1", "absolute.dml:1", "through.dml:1", "script.dml:1", "inside the folder")
		equal(w, "the list", strings.Join(strings.Fields(listed.stdout), " "),
			"SKILL ARGUMENTS PARAMETERS DESCRIPTION ask me - tag - copy - - - greet Name | - times host Greets someone. run - - -")
		w.requireMentions("the JSON", w.dcctl("skills", "skills", "--json").stdout, `"arguments":[["Name"],[]],"parameters":[{"name":"times","description":"How often","default":1}`)
		w.dcctl("skills", "missing").exits(2, "missing")
		w.dcctl("mcp", "skills/lib").exits(2, "no skill to serve")
		w.dcctl("mcp", "skills", "--deny", "bsah").exits(2, "matches no tool")
		w.dcctl("mcp", "skills", "--workspace", "missing").exits(2, "not a folder")
		w.file("twins/a b.dml", "agent_main.")
		w.file("twins/a_b.dml", "agent_main.")
		w.dcctl("mcp", "twins").exits(2, "start_a_b")
		equal(w, "what a server without a client prints", w.dcctl("mcp", "skills").exits(0).stdout, "")
	})

	w.run("tools come from the skills' own words", func(w *world) {
		tools, err := w.agent("skills", "--param", "host=Bo").ListTools(w.Context(), nil)
		w.must(err)
		var names []string
		for _, tool := range tools.Tools {
			names = append(names, tool.Name)
			schema, _ := json.Marshal(tool.InputSchema)
			switch tool.Name {
			case "start_greet":
				w.requireMentions("the description", tool.Description, "Greets someone.", "Name, or no argument")
				equal(w, "the schema", string(schema), `{"additionalProperties":false,"properties":{"Name":{"type":"string"},"times":{"description":"How often (default 1)","type":"number"}},"type":"object"}`)
			case "start_ask_me":
				w.requireMentions("the schema", string(schema), `"required":["tag"]`)
			}
		}
		equal(w, "the tools", strings.Join(names, " "), "cancel result start_ask_me start_copy start_greet start_run status")
	})

	w.run("start, status and result, with progress", func(w *world) {
		ready := make(chan struct{})
		w.model.Use(modeltest.Always(modeltest.Once(ready, modeltest.Finish(`"Text":"Hello"`))))
		a := w.agent("skills", "--param", "host=Bo")
		id := a.call("start_greet", `{"Name":"Ada","times":2}`).Run
		equal(w, "the status", a.on("status", id).Status, event.Running)
		equal(w, "the status when time is up", a.call("result", fmt.Sprintf(`{"run":%q,"wait_seconds":1}`, id)).Status, event.Running)
		close(ready)
		equal(w, "the answer", a.on("result", id).Answer, "Hello! 4 Bo")
		w.until("progress", func() bool { return strings.Contains(a.heard(), "Asking the model") })
		equal(w, "how often the output came", strings.Count(a.heard(), "Thinking..."), 1)
		equal(w, "the other form", a.outcome("start_greet", `{}`).Answer, "nobody came")

		w.must(a.Close())
		w.must(os.Symlink("skills", filepath.Join(w.dir, "alias")))
		equal(w, "the answer from a later server of the folder", w.agent("alias").on("result", id).Answer, "Hello! 4 Bo")
		w.file("others/other.dml", "agent_main.")
		w.agent("others").isRefused("status", fmt.Sprintf(`{"run":%q}`, id), "no run of that id")
	})

	w.run("only a person settles a request", func(w *world) {
		a := w.agent("skills")
		waiting := a.outcome("start_run", `{}`)
		equal(w, "what it waits for", fmt.Sprint(waiting.Status, waiting.WaitingFor), "waiting[a person's approval of: echo hi]")
		a.isRefused("approve", fmt.Sprintf(`{"run":%q}`, waiting.Run), "unknown tool")
		a.isRefused("result", fmt.Sprintf(`{"run":%q,"approved":true}`, waiting.Run), "approved")
		w.dcctl("approve", waiting.Run).exits(0)
		equal(w, "the answer", a.on("result", waiting.Run).Answer, "hi\n")

		asking := a.outcome("start_ask_me", `{"tag":"t"}`)
		equal(w, "what it waits for", fmt.Sprint(asking.WaitingFor), "[a person's reply to: Sure?]")
		equal(w, "the status", a.on("cancel", asking.Run).Status, event.Cancelled)
		equal(w, "its result is an error", a.on("result", asking.Run).isError, true)
	})

	w.run("the client sets nothing but a skill's own inputs", func(w *world) {
		a := w.agent("skills", "--param", "host=Bo", "--deny", "bash", "--max-runs", "2")
		for _, name := range []string{"allow", "policy", "workspace", "workspace_path", "gas_limit", "model", "host", "HOST", "Times"} {
			a.isRefused("start_greet", fmt.Sprintf(`{"Name":"Ada",%q:"x"}`, name), name)
		}
		a.isRefused("start_greet", `{"times":"many"}`, "times")
		a.isRefused("start_ask_me", `{}`, "tag")
		for _, tool := range []string{"start_../outside", "start_linked", "start_parent", "start_helpers"} {
			a.isRefused(tool, `{}`, "unknown tool")
		}
		w.file("skills/run.dml", `agent_main :- answer(edited).`)
		equal(w, "the operator's rule, on the skill as it was", a.outcome("start_run", `{}`).Answer, "refused")
		w.requireMentions("a run without a workspace", a.outcome("start_copy", `{}`).Error, "in.txt")
		a.isRefused("start_run", `{}`, "all the 2 runs")
	})

	w.run("others' runs are out of reach", func(w *world) {
		a := w.agent("skills")
		theirs := w.start(`agent_main :- input("Secret?", _).`)
		w.pending(theirs, "req-1")
		for _, tool := range []string{"status", "result", "cancel"} {
			for _, id := range []string{theirs, "", ".", "../..", "greet-0000000000"} {
				a.isRefused(tool, fmt.Sprintf(`{"run":%q}`, id), "this server has started no run of that id")
			}
		}
		equal(w, "their run", w.show(theirs).Status, event.Waiting)
	})

	w.run("the operator's workspace, budget and model", func(w *world) {
		w.file("project/in.txt", "tide")
		equal(w, "the changes", fmt.Sprint(w.agent("skills", "--workspace", "project").outcome("start_copy", `{}`).Changed), "[out.txt]")
		equal(w, "the file", w.text("project/out.txt"), "tide")
		w.model.Use(modeltest.Always(modeltest.Say("Let me think.")))
		failed := w.agent("skills", "--budget-calls", "2").outcome("start_greet", `{"Name":"Ada"}`)
		w.requireMentions("the failure", fmt.Sprint(failed.isError, " ", failed.Error), "true ", "budget of 2 model calls")
		w.with("DCCTL_MODEL=").agent("skills").isRefused("start_greet", `{"Name":"Ada"}`, "DCCTL_MODEL")
	})
}
