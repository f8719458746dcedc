package tools

import (
	"context"

	"github.com/durableclause/durableclause/activities/files"
	"github.com/durableclause/durableclause/api/hosttool"
)

func init() { implement(hosttool.WorkspaceList, listFolder) }

type listArgs struct {
	Path string `json:"path"`
}

type listResult struct {
	Path    string   `json:"path"`
	Entries []string `json:"entries"`
}

func listFolder(ctx context.Context, call *Call, args listArgs) (listResult, error) {
	name, err := files.InWorkspace(args.Path)
	if err != nil {
		return listResult{}, fileError(err)
	}
	entries, err := call.files.List(ctx, name)
	return listResult{Path: name, Entries: append([]string{}, entries...)}, fileError(err)
}
