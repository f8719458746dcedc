package tools

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/durableclause/durableclause/activities/tools/mcp"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/tool"
)

func (t *Toolbox) findMCP(ctx context.Context, name string) (Tool, error) {
	offered, err := t.servers.Find(ctx, name)
	if errors.Is(err, mcp.ErrUnknown) {
		return Tool{}, tool.Throw(errors.New("the worker has no such tool; 'dcctl tools' lists those that it has"))
	}
	if err != nil {
		return Tool{}, mcpError(err)
	}
	run := func(ctx context.Context, call *Call) (json.RawMessage, error) {
		value, err := t.servers.Call(ctx, offered, call.invocation.Named)
		return value, mcpError(err)
	}
	return Tool{Spec: mcpSpec(offered), run: run}, nil
}

func mcpSpec(offered mcp.Tool) hosttool.Spec {
	return hosttool.Spec{
		HostTool: check.HostTool{Name: offered.Name, Parameters: offered.Parameters, Required: offered.Required, Capability: hosttool.External},
		Doc:      offered.Description,
	}
}

func mcpError(err error) error {
	switch {
	case errors.Is(err, mcp.ErrAmbiguous), errors.Is(err, mcp.ErrSettings):
		return tool.Throw(err)
	case errors.Is(err, mcp.ErrRejected), errors.Is(err, mcp.ErrTooLarge):
		return tool.Fail(err)
	}
	return err
}
