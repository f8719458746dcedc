package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// fields are the members of a JSON object. Their encoding is sorted by name, and so always the same.
type fields map[string]json.RawMessage

func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value) // Only plain data and checked JSON come here.
	return data
}

// replyMembers are the members of a frame that hold, or lead to, what the model wrote.
var replyMembers = []string{
	"choices", "delta", "message", "refusal", "reasoning_content", "reasoning_details", "tool_calls", "function",
	"item", "call_id", "name", "arguments", "encrypted_content",
}

// decodeFrame reads a frame into a type of go-openai. Those have many members that servers give
// another type, such as a time with a fraction, so that is an error only if it loses part of the reply.
func decodeFrame[T any](frame []byte) (T, error) {
	var decoded T
	err := json.Unmarshal(frame, &decoded)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		member := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		if !slices.Contains(replyMembers, member) {
			// Unmarshal has skipped the member and read the others, but it reports only the first mismatch.
			if without := bytes.ReplaceAll(frame, []byte(`"`+member+`":`), []byte(`"":`)); !bytes.Equal(without, frame) {
				_, err := decodeFrame[T](without)
				return decoded, err
			}
			return decoded, nil
		}
	}
	if err != nil {
		return decoded, unreadable(err)
	}
	return decoded, nil
}

// orZero returns an optional member's value.
func orZero[T any](member *T) T {
	if member == nil {
		var zero T
		return zero
	}
	return *member
}

// stringOf returns a JSON string's text, nothing for null, and any other value as it is written.
func stringOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// isSet reports whether a member of compact JSON says anything.
func isSet(value json.RawMessage) bool {
	switch string(value) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}

func isObject(text []byte) bool {
	trimmed := strings.TrimSpace(string(text))
	return strings.HasPrefix(trimmed, "{") && strings.HasSuffix(trimmed, "}") && json.Valid(text)
}
