package replay

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
)

// Progress returns where the machine stands, for a workflow, with the events that it has made. Busy names the branches whose steps have been started.
func (m *Machine) Progress(events []engine.Event, busy []string) api.Progress {
	progress := api.Progress{Events: events, Outcome: m.Outcome}
	if !m.Waits() {
		return progress
	}
	progress.Queued = m.run.Queued()
	for _, request := range m.Requests() {
		progress.FannedOut = request.Branch != ""
		if !progress.FannedOut {
			progress.Main = m.SpecOf(request)
		} else if !slices.Contains(busy, request.Branch) {
			progress.Branches = append(progress.Branches, m.SpecOf(request))
		}
	}
	return progress
}

// Problems returns the tool calls that have failed or been refused so far.
func (m *Machine) Problems() api.Problems { return m.problems.List() }

// SpecOf returns one of the machine's requests as a workflow takes it.
func (m *Machine) SpecOf(request *effect.Request) *api.StepSpec {
	spec := &api.StepSpec{
		Kind:        request.Kind,
		Place:       request.Place,
		Summary:     request.Summary(),
		Fingerprint: request.Fingerprint(),
		MayVary:     request.MayVary,
		Branch:      request.Branch,
		Index:       request.Index,
		Task:        request.Task,
		Files:       m.FilesOf(request.Branch),
		Tool:        request.Tool,
		File:        request.File,
		Sleep:       request.Sleep,
		Address:     m.addresses.Check(request),
		Document:    m.documents.find(request),
	}
	if request.Model != nil {
		spec.Turn = m.TurnOf(request.Model)
	}
	for _, branch := range request.Merged {
		spec.Merged = append(spec.Merged, api.BranchFiles{Branch: branch, Files: *m.FilesOf(branch)})
	}
	return spec
}

// TurnOf returns a model call with hashes in place of what NoteStored has been given.
func (m *Machine) TurnOf(call *effect.ModelCall) *api.Turn {
	turn := &api.Turn{
		WithoutSystem:    call.WithoutSystem,
		MaxTokens:        call.MaxTokens,
		WantsToken:       call.WantsToken,
		Caching:          call.Caching,
		Choice:           call.Choice,
		DefaultReasoning: call.DefaultReasoning,
		Phase:            call.Phase,
		Tokens:           call.Conversation.Tokens(),
	}
	if hash, wasUsed := m.stored[toolsetID(call)]; hash != "" {
		turn.StoredToolset = hash
	} else {
		turn.Toolset = api.Toolset{Instructions: call.Instructions, Tools: call.Tools}
		turn.ToolsetRepeats = wasUsed
	}
	rest := call.Conversation
	for rest != nil && m.stored[shownKey(rest)] == "" {
		turn.New = append(turn.New, rest.Last)
		rest = rest.Before
	}
	slices.Reverse(turn.New)
	turn.StoredMessages = m.stored[shownKey(rest)]
	m.measure(turn, call.Conversation)
	return turn
}

// measure gives a turn the sizes of its new messages. They show in a run's history, so they must not depend on notes.
func (m *Machine) measure(turn *api.Turn, conversation *effect.Conversation) {
	for rest := conversation; rest != nil && m.stored[rest.ID()] == ""; rest = rest.Before {
		switch {
		case rest.Canonical == effect.FailedTool:
			// No history has counted the reason that goes with it.
			turn.SkillBytes += len(rest.Canonical)
		case rest.Canonical != "":
			turn.SkillBytes += len(rest.Canonical)
			turn.WordedErrors++
			turn.WordingBytes += len(rest.Last.Content) - len(rest.Canonical)
		case !rest.EndsInNotice():
			turn.SkillBytes += api.TextBytes(rest.Last)
		}
	}
}

func shownKey(conversation *effect.Conversation) string { return "shown " + conversation.ShownID() }

// NoteStored remembers what the blob store has of a model call.
func (m *Machine) NoteStored(call *effect.ModelCall, prefix api.StoredPrefix) {
	if prefix.StoredMessages != "" {
		m.stored[call.Conversation.ID()] = prefix.StoredMessages
		m.stored[shownKey(call.Conversation)] = prefix.StoredMessages
	}
	if id := toolsetID(call); m.stored[id] == "" {
		m.stored[id] = prefix.StoredToolset
	}
}

// toolsetID differs between tasks that have other outputs, even if they are offered the same. In an open run, the toolset that
// an earlier release has stored for one task would not serve the next.
func toolsetID(call *effect.ModelCall) string {
	sum := sha256.New()
	fmt.Fprint(sum, len(call.Finish), " ", string(call.Finish))
	fmt.Fprint(sum, len(call.Instructions), " ", call.Instructions)
	for _, tool := range call.Tools {
		fmt.Fprintf(sum, "%s\x00%d %s%s", tool.Name, len(tool.Description), tool.Description, tool.Parameters)
	}
	return string(sum.Sum(nil))
}
