package activities

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/durableclause/durableclause/activities/tools/mcp"
	"github.com/durableclause/durableclause/activities/tools/sandbox"
	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/tool"
)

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
