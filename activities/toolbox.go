package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/durableclause/durableclause/activities/hosttool"
	"github.com/durableclause/durableclause/activities/mcp"
	"github.com/durableclause/durableclause/activities/web"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/sandbox"
	"github.com/durableclause/durableclause/tool"
)

// An operator's choices of sandbox.
const (
	// SandboxOff runs commands directly on the worker's host.
	SandboxOff = "off"
	// SandboxLandlock lets Landlock stand in where bubblewrap does not work, as in a restricted pod.
	SandboxLandlock = "landlock"
)

// ToolSettings are an operator's settings for a worker's tools.
type ToolSettings struct {
	hosttool.Ceiling `yaml:",inline"`
	// Sandbox is SandboxOff, SandboxLandlock, or empty to use one where it works.
	Sandbox string `yaml:"sandbox"`
	// Show lists more folders that commands may read, such as a toolchain.
	Show []string `yaml:"show"`
	// AllowPrivate lists the private hosts, addresses and ranges that url_fetch may reach.
	AllowPrivate []string              `yaml:"allow_private"`
	SearXNG      string                `yaml:"searxng_url"`
	MCP          map[string]mcp.Server `yaml:"mcp"`
	// Served names the Go tools that other programs serve for this worker's task queue. A call of one waits for its program.
	Served []string `yaml:"served" json:",omitempty"`

	// BraveKey comes only from the environment.
	BraveKey string `yaml:"-"`
	// Hide lists folders that commands must not see, even if they lie among the system's.
	Hide []string `yaml:"-" json:"-"`
}

// Servers returns the names of the MCP servers, which start the names of their tools.
func (s ToolSettings) Servers() []string { return ordered.Keys(s.MCP) }

var serverName = regexp.MustCompile(`^[a-z]\w*$`)

// Check returns an error that names a mistaken setting. Functions are the names of the worker's own Go tools.
func (s ToolSettings) Check(functions ...string) error {
	for _, name := range s.Served {
		if _, builtIn := hosttool.Find(name); builtIn || !hosttool.IsName(name) {
			return fmt.Errorf("served: %q cannot be the name of a Go tool", name)
		}
	}
	if s.Sandbox != "" && s.Sandbox != SandboxOff && s.Sandbox != SandboxLandlock {
		return fmt.Errorf("sandbox can only be set to %s or %s, not %q", SandboxOff, SandboxLandlock, s.Sandbox)
	}
	for _, folder := range s.Show {
		if !filepath.IsAbs(folder) {
			return fmt.Errorf("show: %s is not an absolute path", folder)
		}
	}
	for _, name := range ordered.Keys(s.MCP) {
		if !serverName.MatchString(name) {
			return fmt.Errorf("mcp server %q: its name starts the names of its tools, so it must be a lower-case letter and then letters, digits or _", name)
		}
		if err := s.MCP[name].Check(); err != nil {
			return fmt.Errorf("mcp server %s: %w", name, err)
		}
	}
	return s.Ceiling.Check(s.Servers(), slices.Concat(s.Served, functions)...)
}

// FindSandbox returns the sandbox that a worker with these settings would use on this machine.
func (s ToolSettings) FindSandbox() sandbox.Sandbox {
	switch s.Sandbox {
	case SandboxOff:
		return sandbox.Sandbox{Unavailable: "the worker's settings turn it off"}
	case SandboxLandlock:
		return sandbox.DetectOrLandlock(context.Background())
	}
	return sandbox.Detect(context.Background())
}

// Toolbox is a worker's tools.
type Toolbox struct {
	settings ToolSettings
	// sandbox is looked for when first needed, which keeps a worker's start quick.
	sandbox func() sandbox.Sandbox
	fetcher web.Fetcher
	search  web.Search
	servers *mcp.Pool

	functions []tool.Tool
	// policy comes on top of the settings, and may change while the worker runs.
	policy atomic.Pointer[hosttool.Ceiling]
}

// NewToolbox starts nothing yet. Close it when done.
func NewToolbox(settings ToolSettings, functions ...tool.Tool) *Toolbox {
	return &Toolbox{
		functions: functions,
		settings:  settings,
		sandbox:   sync.OnceValue(settings.FindSandbox),
		fetcher:   web.Fetcher{AllowPrivate: settings.AllowPrivate},
		search:    web.Search{SearXNG: settings.SearXNG, BraveKey: settings.BraveKey},
		servers:   mcp.NewPool(settings.MCP),
	}
}

// Close ends the MCP servers that were started.
func (t *Toolbox) Close() { t.servers.Close() }

// SetPolicy replaces the rules that come on top of the settings. Nil is none.
func (t *Toolbox) SetPolicy(policy *hosttool.Ceiling) error {
	if policy != nil {
		if err := policy.Check(t.settings.Servers(), t.goToolNames()...); err != nil {
			return err
		}
	}
	t.policy.Store(policy)
	return nil
}

// Policy returns what SetPolicy was last given.
func (t *Toolbox) Policy() *hosttool.Ceiling { return t.policy.Load() }

// judge applies the worker's rules: it returns why a call may not run, or else whether it needs approval whatever a run allows.
func (t *Toolbox) judge(in hosttool.Invocation) (why string, insists bool) {
	policy := cmp.Or(t.Policy(), &hosttool.Ceiling{})
	return cmp.Or(t.settings.Forbid(in), policy.Forbid(in)), t.settings.Insists(in) || policy.Insists(in)
}

func specOf(offered mcp.Tool) hosttool.Spec {
	return hosttool.Spec{
		HostTool: check.HostTool{Name: offered.Name, Parameters: offered.Parameters, Required: offered.Required, Capability: hosttool.External},
		Doc:      offered.Description,
	}
}

func (t *Toolbox) find(ctx context.Context, name string) (hosttool.Spec, error) {
	if spec, ok := hosttool.Find(name); ok {
		return spec, nil
	}
	if function, ok := t.function(name); ok {
		return function.Spec(), nil
	}
	offered, err := t.servers.Find(ctx, name)
	if errors.Is(err, mcp.ErrUnknown) {
		err = lastingError{errors.New("the worker has no such tool; 'dcctl tools' lists those that it has")}
	}
	return specOf(offered), err
}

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
	in, ceiling := hosttool.Invocation{Spec: spec}, t.settings.Ceiling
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
