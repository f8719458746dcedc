package timeline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// Detail is a step with all that was asked and answered in it.
type Detail struct {
	api.TimelineStep
	// SourceLine is the text of the skill's line at Place.
	SourceLine string `json:"sourceLine,omitempty"`
	// Prompt is what the model was sent, with the engine's instructions as the last of its first system messages.
	Prompt []effect.Message `json:"prompt,omitempty"`
	// Offered names the tools that the model could call.
	Offered []string `json:"offered,omitempty"`
	// Reply is the model's text, and Calls are the tools that it asked for.
	Reply string        `json:"reply,omitempty"`
	Calls []effect.Call `json:"calls,omitempty"`
	// Tool is the one that a tool step called. Args is an object with its arguments, or with those of a file operation.
	Tool string          `json:"tool,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`
	// Result is that of a step other than a model's: a string as text, and anything else as indented JSON.
	Result string `json:"result,omitempty"`
	// Settlement is how the step's last request to a person ended, if it made one.
	Settlement *api.Settlement `json:"settlement,omitempty"`
	// ReplayError says why Prompt, Offered and Args are missing: this build cannot run the skill up to the step.
	ReplayError string `json:"replayError,omitempty"`
}

func (d *Detail) addResult(entry journal.Entry) {
	d.Tool = entry.Tool()
	d.Result = readable(entry.Result.Value)
	if reply := entry.Result.Reply; reply != nil {
		d.Reply = reply.Content
		d.Calls = reply.Calls
	}
	if entry.Decision != nil {
		d.Settlement = new(api.SettlementOf(*entry.Decision))
	}
}

func (d *Detail) addRequest(request *effect.Request) {
	switch {
	case request.Model != nil:
		d.Prompt = promptOf(request.Model)
		for _, tool := range request.Model.Tools {
			d.Offered = append(d.Offered, tool.Name)
		}
	case request.Tool != nil:
		d.addToolCall(request.Tool)
	case request.File != nil && request.File.Op != effect.MergeFiles:
		d.Args = encode(request.File)
	}
}

func (d *Detail) addToolCall(call *effect.ToolCall) {
	d.Tool = call.Name
	spec, _ := hosttool.FindOrExternal(call.Name)
	in, misfit := spec.Bind(call)
	if misfit != nil {
		// Only a worker knows the names of its own tools' parameters.
		d.Args = argumentsAsWritten(call)
		return
	}
	d.Args = in.ArgsJSON()
	if d.Settlement != nil && d.Settlement.Kind == api.ApprovalRequest {
		d.Settlement.Command = in.String()
	}
}

// argumentsAsWritten names those without a name by their position, from 1.
func argumentsAsWritten(call *effect.ToolCall) json.RawMessage {
	arguments := map[string]json.RawMessage{}
	for i, value := range call.Positional {
		arguments[strconv.Itoa(i+1)] = value
	}
	for name, value := range call.Named {
		arguments[name] = value
	}
	return encode(arguments)
}

func encode[T *effect.FileCall | map[string]json.RawMessage](value T) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The engine makes only valid JSON.
	return bytes.TrimSpace(encoded.Bytes())
}

// promptOf returns messages whose Content is all the text that the model read.
func promptOf(call *effect.ModelCall) (prompt []effect.Message) {
	for _, message := range call.Conversation.Messages() {
		if call.WithoutSystem && message.Role == effect.System {
			continue
		}
		message.Content = message.Shown()
		message.Note = ""
		message.Echo = nil
		prompt = append(prompt, message)
	}
	if call.Instructions == "" {
		return prompt
	}
	at := 0
	for at < len(prompt) && prompt[at].Role == effect.System {
		at++
	}
	return slices.Insert(prompt, at, effect.Message{Role: effect.System, Content: call.Instructions})
}

func readable(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // It writes nothing for a step without a value.
	return api.PlainJSON(cmp.Or(indented.String(), string(value)))
}

// lineAt returns "" for a place that is not in the skill's files.
func lineAt(skill engine.Skill, place string) string {
	colon := strings.LastIndexByte(place, ':')
	wanted, err := strconv.Atoi(place[colon+1:])
	if colon < 0 || err != nil {
		return ""
	}
	number := 0
	for line := range strings.Lines(skill.Files[place[:colon]]) {
		number++
		if number == wanted {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}
