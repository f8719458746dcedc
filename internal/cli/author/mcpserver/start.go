package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/skilldir"
)

var notInToolName = regexp.MustCompile(`[^\w-]`)

// toolName is one that any model's provider accepts.
func toolName(skill string) string {
	return fmt.Sprintf("%.64s", "start_"+notInToolName.ReplaceAllString(skill, "_"))
}

func (s *Server) addStart(name string, skill skilldir.Skill) {
	contract := skill.Contract()
	contract.Parameters = slices.DeleteFunc(contract.Parameters, func(p skilldir.Parameter) bool { return s.Fixed[p.Name] != nil })
	description := cmp.Or(skill.Program.Doc(), "The skill "+skill.Name+".")
	if len(contract.Forms) > 1 {
		description += "\nIt takes " + describeForms(contract) + "."
	}
	tool := &mcp.Tool{Name: name, Description: description + "\nThis starts it; call result for its answer.", InputSchema: schemaOf(contract)}
	mcp.AddTool(s.mcp, tool, func(ctx context.Context, call *mcp.CallToolRequest, values map[string]json.RawMessage) (*mcp.CallToolResult, report, error) {
		// The SDK has checked the values, but rounded their numbers to float64.
		if len(values) > 0 {
			if err := json.Unmarshal(call.Params.Arguments, &values); err != nil {
				return nil, report{}, err
			}
		}
		given, err := bind(contract, values)
		if err != nil {
			return nil, report{}, err
		}
		id, err := s.start(ctx, skill, given)
		return nil, report{Run: id, Status: event.Running}, err
	})
}

func (s *Server) start(ctx context.Context, skill skilldir.Skill, given engine.Inputs) (string, error) {
	if !s.count(1) {
		return "", fmt.Errorf("this server has started all the %d runs that its operator allows", s.MaxRuns)
	}
	id := durableclause.NewID(skill.Program.Skill().Name)
	// The record comes first, so that a crash leaves no run that its client cannot reach.
	if err := s.Ledger.record(id); err != nil {
		s.count(-1)
		return "", err
	}
	err := s.Runs.Start(ctx, id, skill, given)
	// After any other error, the run may have started all the same.
	if errors.Is(err, durableclause.ErrRefused) {
		s.count(-1)
	}
	return id, err
}

// count changes the number of runs started, unless that would pass the limit.
func (s *Server) count(change int) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.started+change > s.MaxRuns {
		return false
	}
	s.started += change
	return true
}

// bind takes only what the contract names, and picks the form that has exactly the arguments given.
func bind(contract skilldir.Contract, values map[string]json.RawMessage) (engine.Inputs, error) {
	given := engine.Inputs{Params: map[string]json.RawMessage{}}
	for _, parameter := range contract.Parameters {
		if value := values[parameter.Name]; value != nil {
			given.Params[parameter.Name] = value
		}
	}
	for _, form := range contract.Forms {
		if len(form) == len(values)-len(given.Params) && !slices.ContainsFunc(form, func(name string) bool { return values[name] == nil }) {
			for _, name := range form {
				given.Args = append(given.Args, values[name])
			}
			return given, nil
		}
	}
	return given, errors.New("the skill takes " + describeForms(contract))
}

func describeForms(contract skilldir.Contract) string {
	var forms []string
	for _, form := range contract.Forms {
		forms = append(forms, cmp.Or(strings.Join(form, " and "), "no argument"))
	}
	return strings.Join(forms, ", or ")
}
