package service

import (
	"io"
	"log/slog"

	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// ourNames has the keys under which Temporal's SDK logs a run and its current history.
var ourNames = map[string]string{"WorkflowID": "run", "RunID": "history", "Error": "error"}

// NewLog returns a log of the format and level in s.
func NewLog(s Settings, to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogsAbove, ReplaceAttr: func(_ []string, attribute slog.Attr) slog.Attr {
		if name, ok := ourNames[attribute.Key]; ok {
			attribute.Key = name
		}
		return attribute
	}}
	if s.JSONLogs {
		return slog.New(slog.NewJSONHandler(terminal.SafeWriter{To: to}, options))
	}
	return slog.New(slog.NewTextHandler(terminal.SafeWriter{To: to}, options))
}
