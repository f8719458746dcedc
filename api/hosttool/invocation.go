package hosttool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/ordered"
)

// Invocation is a call whose arguments have been checked against its tool.
type Invocation struct {
	Spec
	// Named holds the arguments as given, and Args those of a built-in tool as it uses them.
	Named map[string]json.RawMessage
	Args  Args
}

// Args holds the arguments of any built-in tool.
type Args struct {
	Command   string            `json:"command"`
	Args      Words             `json:"args"`
	Argv      Words             `json:"argv"`
	TimeoutMs float64           `json:"timeoutMs"`
	Path      string            `json:"path"`
	Content   string            `json:"content"`
	DMLFile   string            `json:"dml_file"`
	URL       string            `json:"url"`
	Headers   map[string]string `json:"headers"`
	SaveTo    string            `json:"save_to"`
	Query     string            `json:"query"`
	Count     int               `json:"count"`
	Freshness string            `json:"freshness"`
	Prompt    string            `json:"prompt"`
	Tools     []Signature       `json:"tools"`
}

// Signature is how a tool is called.
type Signature struct {
	Name       string   `json:"name"`
	Parameters []string `json:"parameters,omitempty"`
	// Schema is the JSON Schema of its arguments, as text, if that is known.
	Schema string `json:"schema,omitempty"`
}

// Bind checks a call against the tool's parameters.
func (s Spec) Bind(call *effect.ToolCall) (Invocation, error) {
	named, err := s.name(call)
	in := Invocation{Spec: s, Named: named}
	if err != nil || s.Capability == External || s.Capability == Function {
		return in, err
	}
	for _, name := range ordered.Keys(named) {
		if json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", name, named[name]), &in.Args) != nil {
			return in, fmt.Errorf("%s cannot be %s", name, effect.Headline(string(named[name])))
		}
	}
	if in.IsShell() {
		err = in.Command().check()
	}
	return in, err
}

func (s Spec) name(call *effect.ToolCall) (map[string]json.RawMessage, error) {
	if call.Malformed != "" {
		return nil, errors.New(call.Malformed)
	}
	if len(call.Positional) > len(s.Parameters) {
		return nil, fmt.Errorf("too many arguments for %s", s.Usage())
	}
	named := map[string]json.RawMessage{}
	for i, value := range call.Positional {
		named[s.Parameters[i]] = value
	}
	for _, name := range ordered.Keys(call.Named) {
		if !slices.Contains(s.Parameters, name) && len(s.Parameters) > 0 {
			return nil, fmt.Errorf("%s is not a parameter of %s", name, s.Usage())
		}
		if named[name] != nil {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		named[name] = call.Named[name]
	}
	for _, name := range s.Required {
		if named[name] == nil {
			return nil, fmt.Errorf("%s needs %s", s.Usage(), name)
		}
	}
	return named, nil
}

// Usage returns the tool's name and parameters.
func (s Spec) Usage() string { return s.Name + "(" + strings.Join(s.Parameters, ", ") + ")" }

// IsShell reports whether the tool runs a command.
func (s Spec) IsShell() bool { return s.Capability == Shell }

// ArgsJSON returns the arguments as a JSON object.
func (in Invocation) ArgsJSON() json.RawMessage {
	var members []string
	for _, name := range ordered.Keys(in.Named) {
		members = append(members, fmt.Sprintf("%s:%s", jsonterm.Quote(name), in.Named[name]))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// String returns all that the invocation would do, on one line and with nothing invisible in it.
func (in Invocation) String() string {
	if in.IsShell() {
		return in.Command().String()
	}
	var shown strings.Builder
	for _, r := range in.Name + " " + string(in.ArgsJSON()) {
		if !isInvisible(r) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}

// Command returns what a shell tool runs.
func (in Invocation) Command() Command {
	milliseconds := min(in.Args.TimeoutMs, float64(LongestCommand.Milliseconds()))
	command := Command{Line: in.Args.Command, Timeout: time.Duration(milliseconds * float64(time.Millisecond))}
	switch {
	case in.Args.Args != nil:
		command.Line = ""
		command.Argv = append([]string{in.Args.Command}, in.Args.Args...)
	case len(in.Args.Argv) > 0:
		command.Line = ""
		command.Argv = in.Args.Argv
	}
	switch {
	case in.Name == PiBash:
		command.Timeout = piBashTimeout
	case command.Timeout <= 0:
		command.Timeout = LongestCommand
		command.Silence = bashSilence
	}
	return command
}
