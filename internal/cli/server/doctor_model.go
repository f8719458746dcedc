package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

const (
	// modelPatience leaves time for a local server to load its model.
	modelTimeout = 3 * time.Minute
	trialPrompt  = "This is a test. Call finish now, with success set to true and Word set to ready."
	trialSchema  = `{"type":"object","properties":{"success":{"type":"boolean"},"Word":{"type":"string"}},"required":["success","Word"]}`
)

var errNoToolCall = errors.New("it answered, but made no proper tool call")

var modelAdvice = map[provider.Kind]string{
	provider.NotConfigured:  "correct that where the worker starts, and restart it",
	provider.Authentication: "correct the provider's key where the worker starts, and restart it",
	provider.NoCredit:       "add credit to the provider's account",
	provider.BadRequest:     "check the model's name, that it takes tools, and that a server's address ends in /v1",
	provider.Refused:        "look at the provider's content filter",
	provider.ContextTooLong: "start the server with a larger context",
	provider.RateLimited:    "try again in a minute, or set limits in " + settings.FileName,
	provider.Unavailable:    "check that the provider's address is right and that it is up",
}

// checkToolCalling calls the model from here if this shell's key is the one that runs would use, and otherwise through a worker.
func checkToolCalling(ctx context.Context, s settings.Settings, found servers) finding {
	if s.Model == "" {
		return fail("model", "none is named", "set DCCTL_MODEL and the provider's key, or pass --model")
	}
	ctx, cancel := context.WithTimeout(ctx, modelTimeout)
	defer cancel()
	_, lacking := s.Provider().Reach().Find(s.Model)
	onWorker := found.worker != nil
	if s.UsesLocalStack() {
		info, _ := stack.FolderIn(s.Home).Running()
		_, lackingToo := info.Settings.Reach.Find(s.Model)
		onWorker = onWorker && lacking != nil && lackingToo == nil
	} else if !onWorker && lacking != nil {
		return finding{Check: "model", Verdict: skipped, Detail: "no worker answered, and this shell has no key for " + s.Model}
	}
	var err error
	from := "from this shell"
	if onWorker {
		from = "on a worker"
		err = tryOnWorker(ctx, found.client, s.Model)
	} else {
		err = tryDirectly(ctx, s)
	}
	failure, isFailure := errors.AsType[*provider.Failure](err)
	switch tried := s.Model + ", tried " + from; {
	case err == nil:
		return finding{Check: "model", Verdict: passed, Detail: tried + ", calls tools"}
	case isFailure:
		return fail("model", fmt.Sprintf("%s: %.500s", tried, s.Provider().Redact(failure.Message)), modelAdvice[failure.Kind])
	case errors.Is(err, errNoToolCall):
		return fail("model", tried+": "+err.Error(),
			"choose a model that can call tools; start llama.cpp with --jinja, and vLLM with --enable-auto-tool-choice and a --tool-call-parser")
	case ctx.Err() != nil:
		return fail("model", fmt.Sprintf("%s: no reply in %s", tried, modelTimeout), modelAdvice[provider.Unavailable])
	default:
		return fail("model", tried+": "+err.Error(), "check the worker's key and address for the provider, and that it has the same DCCTL_BLOBS")
	}
}

func tryDirectly(ctx context.Context, s settings.Settings) error {
	client := provider.Client{Access: s.Provider()}
	reply, err := client.Complete(ctx, provider.Request{
		Settings: api.Model{Name: s.Model},
		Messages: []effect.Message{{Role: effect.User, Content: trialPrompt}},
		Tools:    []effect.Tool{{Name: "finish", Description: "Ends the test.", Parameters: json.RawMessage(trialSchema)}},
		Label:    "doctor",
	}, func(string) {})
	if err == nil && !slices.ContainsFunc(reply.Calls, func(call effect.Call) bool {
		var arguments struct{ Word string }
		return call.Name == "finish" && json.Unmarshal([]byte(call.Arguments), &arguments) == nil && arguments.Word != ""
	}) {
		return errNoToolCall
	}
	return err
}

// tryOnWorker runs a skill of one call, and deletes the run.
func tryOnWorker(ctx context.Context, client *durableclause.Client, model string) error {
	const name = "doctor.dml"
	source := fmt.Sprintf("agent_main :- catch((prompt(%q, string(Word)), Word \\== \"\", answer(\"\")), error(model_error(Kind, Why), _), answer(\"{Kind} {Why}\")).", trialPrompt)
	run, err := client.Submit(ctx, durableclause.NewID(name), durableclause.Input{
		Skill: engine.Skill{Name: name, Files: map[string]string{name: source}}, Inputs: engine.Inputs{MaxTurns: 1},
		Model: api.Model{Name: model}, Budget: api.Budget{TimeoutSeconds: modelTimeout.Seconds()},
	})
	if err != nil {
		return err
	}
	defer discard(ctx, run)
	// A run would go on retrying for an hour, so the first failure is the finding.
	for open := true; open; time.Sleep(200 * time.Millisecond) {
		if trouble, _ := run.Trouble(ctx); trouble != "" {
			return errors.New(trouble)
		}
		open, err = run.IsOpen(ctx)
		if err != nil {
			return err
		}
	}
	state, err := run.Wait(ctx)
	switch {
	case err != nil:
		return err
	case state.NoSolution:
		return errNoToolCall
	case state.Status != event.Completed || state.Answer == nil:
		return errors.New(state.Error)
	case *state.Answer == "":
		return nil
	}
	kind, message, _ := strings.Cut(*state.Answer, " ")
	return &provider.Failure{Kind: provider.Kind(kind), Message: message}
}

// discard tries its best; a trial run that stays does no harm.
func discard(ctx context.Context, run *durableclause.Run) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_ = run.Cancel(ctx)
	_, _ = run.Wait(ctx)
	_ = run.Delete(ctx)
}
