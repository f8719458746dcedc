package chatlog

import (
	"strings"
	"testing"
)

func last(text string, count int) string {
	log, err := Read([]byte(text))
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, message := range log.Last(count) {
		parts = append(parts, string(message.Role[:1])+":"+message.Content)
	}
	return strings.Join(parts, "|")
}

const (
	chat    = `{"role":"system","content":"rule"},{"role":"user","content":"one"},{"role":"assistant","content":"two"},{"role":"User","content":" three "}`
	session = `{"type":"session","id":"a"}
		{"type":"message","message":{"role":"user","content":[{"type":"text","text":"one"},{"type":"image"},{"type":"text","text":"two"}]}}
		{"type":"compaction","summary":"so far"}
		{"type":"message","message":{"role":"assistant","content":[{"type":"thinking","text":"hm"}]}}
		{"type":"message","message":{"role":"toolResult","content":"secret"}}
		{"type":"message","message":{"role":"assistant","content":"three"}}`
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		text  string
		count int
		want  string
	}{
		{"[" + chat + "]", 2, "s:rule|a:two|u:three"},
		{`{"model":"m","messages":[` + chat + "]}", 20, "s:rule|u:one|a:two|u:three"},
		{strings.ReplaceAll(chat, "},{", "}\r\n\r\n{"), 1, "s:rule|u:three"},
		{session, 20, "u:one\ntwo|s:Summary of the conversation so far:\nso far|a:three"},
		{`{"id":"a","parentId":null,"role":"user","content":"one"} {"id":"b","parentId":"a","role":"assistant","content":"abandoned"}
			{"id":"c","parentId":"a","role":"assistant","content":"two"}`, 20, "u:one|a:two"},
		{session, 1, "a:three"},
		{`[{"role":"user","content":"go"},{"role":"assistant","content":null,"tool_calls":[]},{"role":"tool","content":"7"}]`, 2, "u:go"},
		{"", 2, `error: it has no message, such as {"role": "user", "content": "text"}`},
		{"[" + chat, 2, "error: its JSON breaks off before the end"},
		{"[\n" + chat + ",\n]", 2, "error: it is not JSON, near line 3: invalid character ']' looking for beginning of value"},
		{`[{"role":"human","content":"x"}]`, 2, `error: message 1 has the role "human", and not system, user, assistant or tool`},
		{`[{"role":"user","text":"x"}]`, 2, "error: message 1 has no content"},
		{`[{"role":"user","content":7}]`, 2, "error: message 1 has a content that is neither text nor a list of blocks"},
	} {
		if got := last(c.text, c.count); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[" + chat + "]")
	f.Add(session)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Read([]byte(text))
		messages := log.Last(len(text))
		if (err == nil) != (len(messages) > 0) {
			t.Fatalf("%d messages, and the error %v", len(messages), err)
		}
		for _, message := range messages {
			if message.Content == "" {
				t.Fatal("a message is empty")
			}
		}
	})
}
