package api

import (
	"fmt"

	"github.com/durableclause/durableclause/api/hosttool"
)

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

// LeftOutOfPaths describes the changes that a delivery did not make, of which there are count. It returns nil for none.
func LeftOutOfPaths(run string, count int, conflicts, skipped, preserved []string) *LeftOut {
	if count == 0 {
		return nil
	}
	return &LeftOut{
		Reason:    describeCount(count),
		Fetch:     FetchCommand(run),
		Count:     count,
		Conflicts: firstPaths(conflicts),
		Skipped:   firstPaths(skipped),
		Preserved: firstPaths(preserved),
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
