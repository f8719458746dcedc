// Package chatlog reads the conversation that a run is seeded with.
package chatlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
)

// The parts of a conversation that a run can be given.
const (
	Isolated = "isolated"
	Turn     = "turn"
	Branch   = "branch"
)

// DefaultBranchMessages is how many messages Branch takes unless told otherwise.
const DefaultBranchMessages = 20

// Log is a conversation.
type Log struct {
	// System holds its standing instructions, and Dialogue the rest, with any summaries of earlier parts.
	System, Dialogue []effect.Message
}

// entry is a chat message, an entry of a pi session, or a request that holds a list of messages.
type entry struct {
	Role     string          `json:"role"`
	Content  json.RawMessage `json:"content"`
	Type     string          `json:"type"`
	Message  *entry          `json:"message"`
	Summary  string          `json:"summary"`
	Messages []entry         `json:"messages"`
	// A session is a tree, in which each entry names the one that it follows.
	ID     json.RawMessage `json:"id"`
	Parent json.RawMessage `json:"parentId"`
}

// Read takes a JSON array of messages, an object with one under "messages", or JSON Lines.
func Read(text []byte) (log Log, err error) {
	entries, err := decode(text)
	if err != nil {
		return log, err
	}
	for i, e := range currentBranch(entries) {
		if err := log.add(e); err != nil {
			return Log{}, fmt.Errorf("message %d %w", i+1, err)
		}
	}
	if log.System == nil && log.Dialogue == nil {
		return log, errors.New(`it has no message, such as {"role": "user", "content": "text"}`)
	}
	return log, nil
}

// currentBranch leaves out the entries of a session that do not lead to its last one.
func currentBranch(entries []entry) (branch []entry) {
	if len(entries) == 0 || entries[len(entries)-1].Parent == nil {
		return entries
	}
	wanted := entries[len(entries)-1].ID
	for _, e := range slices.Backward(entries) {
		if bytes.Equal(e.ID, wanted) {
			branch = append(branch, e)
			wanted = e.Parent
		}
	}
	slices.Reverse(branch)
	return branch
}

func decode(text []byte) (entries []entry, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var (
			value json.RawMessage
			one   entry
			many  []entry
		)
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("it is not JSON, near line %d: %w", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
		} else if err != nil {
			return nil, errors.New("its JSON breaks off before the end")
		}
		switch {
		case json.Unmarshal(value, &many) == nil:
			entries = append(entries, many...)
		case json.Unmarshal(value, &one) != nil:
			return nil, fmt.Errorf(`a message is an object such as {"role": "user", "content": "text"}, unlike some of %.60s`, value)
		case one.Messages != nil:
			entries = append(entries, one.Messages...)
		default:
			entries = append(entries, one)
		}
	}
}

func (l *Log) add(e entry) error {
	switch {
	case e.Type == "compaction" && e.Summary != "":
		l.Dialogue = append(l.Dialogue, effect.Message{Role: effect.System, Content: "Summary of the conversation so far:\n" + e.Summary})
		return nil
	case e.Message != nil:
		// A session also has roles of its own, for its tools and commands.
		e = *e.Message
		if e.Role != "user" && e.Role != "assistant" {
			return nil
		}
	case e.Type != "" && e.Role == "":
		return nil
	}
	text, err := textOf(e.Content)
	switch role := strings.ToLower(strings.TrimSpace(e.Role)); {
	case role == "tool" || role == "function":
	case !slices.Contains([]string{"system", "developer", "user", "assistant"}, role):
		return fmt.Errorf("has the role %q, and not system, user, assistant or tool", e.Role)
	case err != nil:
		return err
	case e.Content == nil && role != "assistant":
		return errors.New("has no content")
	case text == "":
	case role == "system" || role == "developer":
		l.System = append(l.System, effect.Message{Role: effect.System, Content: text})
	default:
		l.Dialogue = append(l.Dialogue, effect.Message{Role: effect.Role(role), Content: text})
	}
	return nil
}

// textOf returns a content that is text, or the text among its blocks.
func textOf(content json.RawMessage) (text string, err error) {
	if content == nil || json.Unmarshal(content, &text) == nil {
		return strings.TrimSpace(text), nil
	}
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(content, &blocks) != nil {
		return "", errors.New("has a content that is neither text nor a list of blocks")
	}
	var texts []string
	for _, block := range blocks {
		if strings.HasSuffix(block.Type, "text") {
			texts = append(texts, block.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n")), nil
}

// Last returns the system text and the last so many of the other messages.
func (l Log) Last(count int) []effect.Message {
	return slices.Concat(l.System, l.Dialogue[max(len(l.Dialogue)-count, 0):])
}
