package peer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

// Claude calls a model with prompt caching.
type Claude struct {
	client anthropic.Client
	model  string
	// replies has each message by the hash of its request, or is nil.
	replies *sync.Map
}

// NewClaude returns a client. If it keeps replies, it never sends the same request twice, whatever row or week asks.
func NewClaude(url, model string, keepsReplies bool) *Claude {
	c := &Claude{client: anthropic.NewClient(option.WithBaseURL(url), option.WithAPIKey("sk-ant-scripted")), model: model}
	if keepsReplies {
		c.replies = &sync.Map{}
	}
	return c
}

type turn struct {
	System   string
	Tools    []tool
	Messages []message
	// MayGoOn says that a tool's result could bring another turn.
	MayGoOn bool
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	CallID    string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	Mark      *cacheMark      `json:"cache_control,omitempty"`
}

type cacheMark struct {
	Type string `json:"type"`
}

type request struct {
	Model     string     `json:"model"`
	MaxTokens int        `json:"max_tokens"`
	System    []block    `json:"system,omitempty"`
	Tools     []tool     `json:"tools"`
	Messages  []message  `json:"messages"`
	Mark      *cacheMark `json:"cache_control,omitempty"`
}

// requestFor has the provider cache what all rows share, and a conversation that may go on. A single call pays for no write.
func (c *Claude) requestFor(asked turn) request {
	mark := &cacheMark{Type: "ephemeral"}
	r := request{Model: c.model, MaxTokens: 8000, Tools: asked.Tools, Messages: asked.Messages}
	if asked.System != "" {
		r.System = []block{{Type: "text", Text: asked.System, Mark: mark}}
	}
	if asked.MayGoOn {
		r.Mark = mark
	}
	return r
}

func (c *Claude) reply(ctx context.Context, asked turn) (reply message, err error) {
	body, err := json.Marshal(c.requestFor(asked))
	if err != nil {
		return reply, err
	}
	key := sha256.Sum256(body)
	if c.replies != nil {
		if kept, isKept := c.replies.Load(key); isKept {
			return kept.(message), nil
		}
	}
	err = c.client.Post(ctx, "v1/messages", body, &reply)
	if err == nil && c.replies != nil {
		c.replies.Store(key, reply)
	}
	return reply, err
}
