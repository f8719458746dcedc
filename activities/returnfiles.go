package activities

import (
	"context"
	"encoding/json"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// ReturnInput asks for a run's changes to be brought back to the folder that it was submitted with.
type ReturnInput struct {
	Ticket string `json:"ticket"`
	Base   string `json:"base"`
	Final  string `json:"final"`
}

// ReturnOutcome says what came of that.
type ReturnOutcome struct {
	LeftOut *LeftOut `json:"leftOut,omitempty"`
}

// UnmarshalJSON also reads the number of conflicts that older histories hold.
func (o *ReturnOutcome) UnmarshalJSON(data []byte) error {
	var conflicts int
	if json.Unmarshal(data, &conflicts) != nil {
		type fields ReturnOutcome
		return json.Unmarshal(data, (*fields)(o))
	}
	if conflicts > 0 {
		o.LeftOut = &LeftOut{Reason: describeCount(conflicts), Count: conflicts}
	}
	return nil
}

// LeftOut describes the changes of a run that are not in its folder.
type LeftOut struct {
	// Reason is one line for a person.
	Reason string `json:"reason"`
	// Fetch is the command that copies the run's own files.
	Fetch string `json:"fetch,omitempty"`
	// Pending says that the folder is out of the worker's reach, so that a client must bring the changes back.
	Pending bool `json:"pending,omitempty"`
	// Count is how many paths were left out. It is 0 if the changes were left out as a whole.
	Count int `json:"count,omitempty"`
	// These are as in a report of files, but may be cut short.
	Conflicts []string `json:"conflicts,omitempty"`
	Skipped   []string `json:"skipped,omitempty"`
	Preserved []string `json:"preserved,omitempty"`
}

// FetchCommand returns the command that copies a run's files to a folder.
func FetchCommand(run string) string {
	return hosttool.Command{Argv: []string{"dcctl", "files", run, "--to", "DIR"}}.String()
}

// LeftOutOfReport returns nil if a delivery made every change.
func LeftOutOfReport(run string, report workspace.Report) *LeftOut {
	count := len(report.LeftOut())
	if count == 0 {
		return nil
	}
	return &LeftOut{
		Reason:    describeCount(count),
		Fetch:     FetchCommand(run),
		Count:     count,
		Conflicts: firstPaths(report.Conflicts),
		Skipped:   firstPaths(report.Skipped),
		Preserved: firstPaths(report.Preserved),
	}
}

// LeftOutOfIncomplete is for a run that changed files and did not complete.
func LeftOutOfIncomplete(run string) *LeftOut {
	return &LeftOut{Reason: "its changes were left out of its folder, since it did not complete", Fetch: FetchCommand(run)}
}

func describeCount(count int) string {
	if count == 1 {
		return "1 change was left out of its folder"
	}
	return fmt.Sprintf("%d changes were left out of its folder", count)
}

// firstPaths keeps a state and a notice small.
func firstPaths(paths []string) []string {
	const mostBytes = 4 << 10
	size := 0
	for i, path := range paths {
		size += len(path)
		if size > mostBytes {
			return paths[:i]
		}
	}
	return paths
}

// ReturnFiles changes nothing unless this worker shares its data folder with the submitter.
func (a *Activities) ReturnFiles(ctx context.Context, in ReturnInput) (_ ReturnOutcome, err error) {
	ctx, end := a.begin(ctx, Step{})
	defer end(&err)
	run := activity.GetInfo(ctx).WorkflowExecution.ID
	base := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Base}
	final := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Final}
	record, err := a.Returns.Deliver(ctx, run, in.Ticket, base, final)
	if err != nil {
		return ReturnOutcome{}, err
	}
	if record == nil {
		const reason = "its changes reach its folder once 'dcctl result' is run on the machine that submitted it"
		return ReturnOutcome{LeftOut: &LeftOut{Reason: reason, Fetch: FetchCommand(run), Pending: true}}, nil
	}
	return ReturnOutcome{LeftOut: LeftOutOfReport(run, *record.Report)}, nil
}
