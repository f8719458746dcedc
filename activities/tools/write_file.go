package tools

import (
	"context"

	"github.com/durableclause/durableclause/api/hosttool"
)

func init() { implement(hosttool.WriteFile, writeFile) }

type writeFileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type writeFileResult struct {
	Success bool   `json:"success"`
	Path    string `json:"path"`
	Bytes   int    `json:"bytes"`
}

func writeFile(ctx context.Context, call *Call, args writeFileArgs) (writeFileResult, error) {
	if err := call.save(ctx, args.Path, []byte(args.Content)); err != nil {
		return writeFileResult{}, err
	}
	return writeFileResult{Success: true, Path: args.Path, Bytes: len(args.Content)}, nil
}
