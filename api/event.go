package api

import (
	"encoding/json"
	"strings"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

// shownResultLength is how much of a tool's arguments or result an event shows. The journal has all of it.
const shownResultLength = 256

// EventOf returns an event of the engine as a run reports it, still without its run, time and number.
func EventOf(e engine.Event) event.Event {
	if e.Type != dml.ToolStarted && e.Type != dml.ToolFinished {
		return event.Event{Type: event.Type(e.Type), Branch: e.Branch, Content: e.Content, Path: e.Path, Mime: e.Mime, Compaction: e.Compaction}
	}
	call := event.Event{Type: event.ToolCall, Branch: e.Branch, ToolName: e.Tool}
	switch {
	case e.Type == dml.ToolStarted:
		call.ToolState = event.ToolStarting
		call.ToolArgs = ShortenJSON(e.Value)
	case e.Content != "":
		call.ToolState = event.ToolFailed
		call.ToolError = clip.Text(e.Content, shownResultLength)
	default:
		call.ToolState = event.ToolCompleted
		call.ToolResult = ShortenJSON(e.Value)
	}
	return call
}

// plainJSON undoes the escapes that a value gains on its way through Temporal, so that its start is the same either way.
var plainJSON = strings.NewReplacer(`\\`, `\\`, `\u0026`, "&", `\u003c`, "<", `\u003e`, ">", `\u2028`, "\u2028", `\u2029`, "\u2029")

// PlainJSON returns JSON without the escapes that only keep it safe inside a script.
func PlainJSON(text string) string { return plainJSON.Replace(text) }

// ShortenJSON turns a large JSON value into a string that holds its start.
func ShortenJSON(value json.RawMessage) json.RawMessage {
	text := PlainJSON(string(value))
	if len(text) <= shownResultLength {
		return value
	}
	return jsonterm.Quote(clip.Text(text, shownResultLength))
}
