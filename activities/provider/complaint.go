package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// complaint is an error in a provider's own words, from a failed response or from inside a stream.
type complaint struct {
	// status is zero for an error inside a stream that names none.
	status  int
	message string
	// labels are its code, its type and the parameter that it blames.
	labels     string
	retryAfter time.Duration
	window     int64
	// midReply says that some of the reply had come before it.
	midReply bool
}

func (c *complaint) Error() string { return c.message }

// text is what phrases are looked for in.
func (c *complaint) text() string { return strings.ToLower(c.labels + " " + c.message) }

// isCutOff recognises OpenAI's error for a reply that reached its limit before it had anything to show.
func (c *complaint) isCutOff() bool {
	return strings.Contains(c.text(), "max_tokens or model output limit was reached")
}

// errorForm is loose, because no two providers agree on the types of its members.
type errorForm struct {
	Error, Message, Detail    json.RawMessage
	Code, Type, Param, Object json.RawMessage
	// Window is llama.cpp's.
	Window int64 `json:"n_ctx"`
	// Metadata.Raw is where OpenRouter puts the words of the provider behind it.
	Metadata struct{ Raw json.RawMessage }
	// Details is where Google says how long to wait.
	Details []struct{ RetryDelay string }
}

func readErrorForm(body []byte) (form errorForm) {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	_ = json.Unmarshal(body, &form) // Members of another type are skipped, and the rest still count.
	return form
}

// isComplaint reports whether a frame of a successful response is an error.
func isComplaint(frame []byte) bool {
	if !bytes.Contains(frame, []byte(`"error"`)) {
		return false
	}
	form := readErrorForm(frame)
	return isGiven(form.Error) || stringOf(form.Object) == "error" || stringOf(form.Type) == "error"
}

func readComplaint(status int, body []byte) *complaint {
	form := readErrorForm(body)
	if isObject(form.Error) {
		form = readErrorForm(form.Error)
	}
	c := &complaint{
		status: status, window: max(form.Window, 0),
		message: cmp.Or(stringOf(form.Message), stringOf(form.Error), stringOf(form.Detail), string(bytes.TrimSpace(body))),
		labels:  stringOf(form.Code) + " " + stringOf(form.Type) + " " + stringOf(form.Param),
	}
	if raw := stringOf(form.Metadata.Raw); raw != "" {
		behind := readComplaint(0, []byte(raw))
		c.message = c.message + ": " + behind.message
		c.labels = c.labels + " " + behind.labels
	}
	// An error inside a stream has its status, if any, as its code.
	if code, _ := strconv.Atoi(stringOf(form.Code)); status == 0 && code >= 400 && code < 600 {
		c.status = code
	}
	for _, detail := range form.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			c.retryAfter = min(max(delay, 0), longestWait)
		}
	}
	return c
}
