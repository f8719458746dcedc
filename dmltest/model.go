package dmltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/ordered"
)

// Prompt is what the model is given for one turn.
type Prompt struct {
	// Task is the description that the goal has, and Turn counts from 1 within the goal.
	Task string
	Turn int
	// Messages are the whole conversation, with the results of the model's earlier calls.
	Messages []durableclause.Message
	// Tools are the names of those that it may call.
	Tools []string
}

// Model decides each turn. A Model from Script or ByTask serves one run.
type Model func(Prompt) Turn

// Turn is what the model does in one turn. The zero value is none, and fails the test.
type Turn struct {
	result effect.Result
	err    error
}

// Script is a model that takes these turns in order.
func Script(turns ...Turn) Model {
	return func(Prompt) Turn {
		if len(turns) == 0 {
			return Turn{err: errors.New("the script has no more turns")}
		}
		next := turns[0]
		turns = turns[1:]
		return next
	}
}

// ByTask gives each prompt to the model of the longest key that its Task contains. It suits skills that fan out.
func ByTask(models map[string]Model) Model {
	return func(prompt Prompt) Turn {
		keys := slices.DeleteFunc(ordered.Keys(models), func(key string) bool { return !strings.Contains(prompt.Task, key) })
		if len(keys) == 0 {
			return Turn{err: errors.New("its task contains no key of ByTask")}
		}
		return models[slices.MaxFunc(keys, func(a, b string) int { return len(a) - len(b) })](prompt)
	}
}

// Values are a task's outputs by their variables' names, or a call's arguments by their parameters'.
type Values = map[string]any

// Finish ends a task with success.
func Finish(outputs Values) Turn {
	args := Values{"success": true}
	maps.Copy(args, outputs)
	return Call("finish", args)
}

// GiveUp ends a task without success, so that its goal fails.
func GiveUp(reason string) Turn { return Call("finish", Values{"success": false, "reason": reason}) }

// Call uses one of the skill's own tools.
func Call(name string, args Values) Turn {
	if args == nil {
		args = Values{}
	}
	encoded, err := json.Marshal(args)
	reply := &effect.Reply{Calls: []effect.Call{{Name: name, Arguments: string(encoded)}}}
	return Turn{result: effect.Result{Reply: reply}, err: err}
}

// Say replies with text alone, as llm/2 wants.
func Say(text string) Turn { return Turn{result: effect.Result{Reply: &effect.Reply{Content: text}}} }

// Fault is a lasting error of the provider, which throws error(model_error(Kind, Message), _).
func Fault(kind, message string) Turn {
	return Turn{result: effect.Result{Fault: &effect.Fault{Kind: kind, Message: message}}}
}

func (p *play) askModel(call *effect.ModelCall) (effect.Result, error) {
	prompt := Prompt{Task: call.Description, Turn: call.Turn, Messages: call.Conversation.Messages()}
	for _, offered := range call.Tools {
		prompt.Tools = append(prompt.Tools, offered.Name)
	}
	p.Prompts = append(p.Prompts, prompt)
	if p.world.Model == nil {
		return effect.Result{}, errors.New("the World has no Model")
	}
	turn := p.world.Model(prompt)
	if turn.result.Reply == nil && turn.result.Fault == nil && turn.err == nil {
		return effect.Result{}, errors.New("the Model returned no turn")
	}
	// One Turn may be taken many times, and each call needs an id of its own.
	if reply := turn.result.Reply; reply != nil && reply.Calls != nil {
		numbered := reply.Calls[0]
		numbered.ID = fmt.Sprint("call_", len(p.Prompts))
		turn.result.Reply = &effect.Reply{Calls: []effect.Call{numbered}}
	}
	return turn.result, turn.err
}
