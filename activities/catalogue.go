package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/api/hosttool"
)

// Catalogue is what a worker has.
type Catalogue struct {
	// Sandbox names the one that commands run in. If it is empty, NoSandbox says why.
	Sandbox   string            `json:"sandbox"`
	NoSandbox string            `json:"noSandbox,omitempty"`
	Tools     []ToolDescription `json:"tools,omitempty"`
	// Trouble is what keeps an MCP server's tools out of the list.
	Trouble string `json:"trouble,omitempty"`
}

// ToolDescription is a tool as a worker offers it.
type ToolDescription struct {
	Name        string   `json:"name"`
	Parameters  []string `json:"parameters"`
	Description string   `json:"description"`
	// Access is what a run that sets no rules of its own can expect.
	Access string `json:"access"`
	// Schema is that of the arguments of a Go tool or an MCP server's.
	Schema json.RawMessage `json:"schema,omitempty"`
	// IsServed says that another program than the worker has the tool.
	IsServed bool `json:"served,omitempty"`
}

// The kinds of Access that more than this package tells apart.
const (
	Runs     = "runs"
	Denied   = "denied"
	NotSetUp = "not set up"
	// NotServed is that of a tool whose program does not answer.
	NotServed = "waits for its program"
)

// DescribeSandbox is the activity that returns a Catalogue without its tools.
func (a *Activities) DescribeSandbox(context.Context) (Catalogue, error) {
	box := a.Tools.sandbox()
	return Catalogue{Sandbox: box.Name, NoSandbox: box.Unavailable}, nil
}

// ListTools is the activity that returns the worker's Catalogue.
func (a *Activities) ListTools(ctx context.Context) (Catalogue, error) {
	catalogue, _ := a.DescribeSandbox(ctx)
	external, err := a.Tools.servers.Tools(ctx)
	if err != nil {
		catalogue.Trouble = err.Error()
	}
	// The first of a name hides the others, as it does in a call.
	add := func(description ToolDescription) {
		if !slices.ContainsFunc(catalogue.Tools, func(earlier ToolDescription) bool { return earlier.Name == description.Name }) {
			catalogue.Tools = append(catalogue.Tools, description)
		}
	}
	for _, spec := range hosttool.Specs {
		add(a.Tools.describe(spec))
	}
	for _, description := range a.Tools.DescribeFunctions() {
		add(description)
	}
	for _, name := range a.Tools.settings.Served {
		description := a.Tools.describe(servedSpec(name))
		description.IsServed = true
		add(description)
	}
	for _, offered := range external {
		description := a.Tools.describe(specOf(offered))
		description.Schema = offered.Schema
		add(description)
	}
	return catalogue, nil
}

func (t *Toolbox) describe(spec hosttool.Spec) ToolDescription {
	return ToolDescription{Name: spec.Name, Parameters: append([]string{}, spec.Parameters...), Description: spec.Doc, Access: t.access(spec)}
}

func (t *Toolbox) access(spec hosttool.Spec) string {
	in := hosttool.Invocation{Spec: spec}
	ceiling := t.settings.Ceiling
	switch why, insists := t.judge(in); {
	case why != "" && ceiling.NamesPrograms(spec):
		return "some programs"
	case why != "":
		return Denied
	case strings.HasSuffix(spec.Name, "_search") && spec.Capability == hosttool.Network && cmp.Or(t.search.SearXNG, t.search.BraveKey) == "":
		return NotSetUp
	case spec.Name != hosttool.AskUser && (insists || ceiling.NeedsApproval(in, hosttool.Policy{})):
		return "asks"
	}
	return Runs
}
