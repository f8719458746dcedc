// Package mcpserver offers a folder's skills to an MCP client. The client can start them, and follow and cancel
// the runs that it started. All else about a run is the operator's to set, and its requests are a person's to settle.
package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/skilldir"
)

// Runs is how the server reaches runs. It may be called from several goroutines.
type Runs interface {
	// Start gives a skill the client's arguments and parameters, and the operator's settings.
	Start(ctx context.Context, id string, skill skilldir.Skill, given engine.Inputs) error
	// Visit calls work with the run of this id.
	Visit(ctx context.Context, id string, work func(*durableclause.Run) error) error
}

// Options say what is served.
type Options struct {
	Skills []skilldir.Skill
	// Fixed are the parameters that the operator gives, and the client therefore cannot.
	Fixed map[string]json.RawMessage
	// MaxRuns is how many runs this server may start, since each has a budget of its own.
	MaxRuns int
	Ledger  Ledger
	Runs    Runs
}

// Server is one connection's worth of tools.
type Server struct {
	Options
	mcp *mcp.Server
	// closing ends the waits of calls in progress.
	closing chan struct{}

	mutex   sync.Mutex
	started int
	// reported is the last event of each run that the client has been sent.
	reported map[string]int64
}

const instructions = `Each start_ tool starts a skill as a durable run, which goes on if this connection ends, and returns its id at once.
Call result with that id to wait for the answer, and again while the run is open.
A waiting run needs a person to approve a command or answer a question. Tell the user: you cannot do it for them.`

// New returns a server, or an error if two skills would have the same tool.
func New(options Options) (*Server, error) {
	s := &Server{Options: options, closing: make(chan struct{}), reported: map[string]int64{}}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "dcctl", Title: "Durable Clause", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	files := map[string]string{}
	for _, skill := range options.Skills {
		name := toolName(skill.Name)
		file := skill.Program.Skill().Name
		if other, taken := files[name]; taken {
			return nil, fmt.Errorf("%s and %s would both be the tool %s; rename one", other, file, name)
		}
		files[name] = file
		s.addStart(name, skill)
	}
	s.addRunTools()
	return s, nil
}

// Serve answers one client until it leaves or ctx ends. Runs go on.
func (s *Server) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	defer context.AfterFunc(ctx, func() { close(s.closing) })()
	return s.mcp.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}
