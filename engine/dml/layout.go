package dml

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/effect"
)

// layout is a conversation split into parts, from which a shorter one can be built.
type layout struct {
	system    []effect.Message
	exchanges []exchange
	// task is the index of the exchange that sets the current task, or -1.
	task int
	// attached holds the indices of the exchanges with images for the current or next task. No summary can replace
	// them.
	attached []int
}

// isPinned reports whether an exchange survives every compaction.
func (l layout) isPinned(index int) bool {
	return index == l.task || slices.Contains(l.attached, index)
}

// exchange is a message with the results of its tool calls, which must stay together.
type exchange []layoutMessage

type layoutMessage struct {
	effect.Message
	isNotice bool
	// shownAs is the text that the model sees in place of Content, if any.
	shownAs string
}

func lastMessage(c *effect.Conversation) layoutMessage {
	last := layoutMessage{Message: c.Last, isNotice: c.EndsInNotice()}
	if c.Canonical != "" {
		last.shownAs = c.Last.Content
		last.Content = c.Canonical
	}
	return last
}

// layoutOf splits a conversation, leaving out the engine's reminders. Task is the current task's prompt, or empty.
func (s *Session) layoutOf(c *effect.Conversation, task string) layout {
	var messages []layoutMessage
	for ; c != nil; c = c.Before {
		s.Spend(4)
		messages = append(messages, lastMessage(c))
	}
	l := layout{task: -1}
	for _, next := range slices.Backward(messages) {
		switch last := len(l.exchanges) - 1; {
		case next.Role == effect.System:
			l.system = append(l.system, next.Message)
		case next.Role == effect.ToolOutput:
			l.exchanges[last] = append(l.exchanges[last], next)
		case !next.isNotice:
			l.exchanges = append(l.exchanges, exchange{next})
			if task != "" && next.Role == effect.User && next.Content == task {
				l.task = last + 1
			}
		}
	}
	before := len(l.exchanges)
	if l.task >= 0 {
		before = l.task
	}
	for i := before - 1; i >= 0 && l.exchanges[i][0].Role == effect.User; i-- {
		if l.exchanges[i][0].Images != nil {
			l.attached = append(l.attached, i)
		}
	}
	slices.Reverse(l.attached)
	return l
}

func (e exchange) tokens() (sum int64) {
	for _, l := range e {
		if l.isNotice {
			sum += effect.NoticeTokens
		} else {
			sum += l.Tokens()
		}
	}
	return sum
}

// fixedTokens is the size of the system text and the pinned exchanges.
func (l layout) fixedTokens() (sum int64) {
	for _, message := range l.system {
		sum += message.Tokens()
	}
	for i, e := range l.exchanges {
		if l.isPinned(i) {
			sum += e.tokens()
		}
	}
	return sum
}

// startWithin returns the earliest index from which the exchanges up to end have at most so many tokens. Pinned
// ones do not count.
func (l layout) startWithin(end int, tokens int64) int {
	for ; end > 0; end-- {
		if !l.isPinned(end - 1) {
			tokens -= l.exchanges[end-1].tokens()
			if tokens < 0 {
				break
			}
		}
	}
	return end
}

// startOfLast returns the first exchange that has one of the last so many messages.
func (l layout) startOfLast(messages int) int {
	start := len(l.exchanges)
	for ; start > 0 && messages > 0; start-- {
		messages -= len(l.exchanges[start-1])
	}
	return start
}

// rebuild returns a conversation in which replacement stands for the exchanges before from. The system text and
// the pinned exchanges stay.
func (s *Session) rebuild(l layout, from int, replacement ...layoutMessage) (c *effect.Conversation) {
	for _, message := range l.system {
		c = s.add(c, message)
	}
	var task string
	// Models take two turns of their own in a row, or one at the end, for a reply to be continued.
	addUserTurn := func() {
		if task != "" && c.Last.Role == effect.Assistant {
			c = c.AddNotice(effect.Message{Role: effect.User, Content: continuePrompt(task)})
		}
	}
	add := func(messages exchange, isTask bool) {
		for _, next := range messages {
			if next.Role == effect.Assistant {
				addUserTurn()
			}
			if next.isNotice {
				c = c.AddNotice(next.Message)
			} else {
				c = s.addShownAs(c, next.Message, next.shownAs)
			}
		}
		if isTask {
			task = messages[0].Content
		}
	}
	// A task that has not begun stays last.
	if l.task >= 0 && l.task == len(l.exchanges)-1 {
		from = min(from, l.task)
	}
	hasBegun := l.task >= 0 && l.task < from
	if !hasBegun {
		add(replacement, false)
	}
	for i := range from {
		if l.isPinned(i) {
			add(l.exchanges[i], i == l.task)
		}
	}
	if hasBegun {
		add(replacement, false)
	}
	for i := from; i < len(l.exchanges); i++ {
		add(l.exchanges[i], i == l.task)
	}
	addUserTurn()
	return c
}

func continuePrompt(task string) string {
	return "Go on from where the work stands, and do not redo what is done. The step is still the one that begins: " + effect.Headline(task)
}

// plainMessages returns the exchanges from start up to end as plain messages, which any model takes without being offered their tools.
func (l layout) plainMessages(start, end int) (messages []effect.Message) {
	for _, e := range l.exchanges[start:end] {
		messages = append(messages, effect.Message{Role: e[0].Role, Content: withCalls(e[0].Message), Images: e[0].Images})
		for i, result := range e[1:] {
			// The engine's own words are left out, so that no fingerprint comes to depend on them.
			if result.isNotice {
				result.Content = "(the program's own reply)"
			}
			messages = append(messages, effect.Message{Role: effect.User, Content: fmt.Sprintf("[result of %s] %s", e[0].Calls[i].Name, result.Content)})
		}
	}
	return messages
}

func withCalls(message effect.Message) string {
	parts := []string{message.Content}
	for _, call := range message.Calls {
		parts = append(parts, fmt.Sprintf("[call of %s] %s", call.Name, call.CompactArguments()))
	}
	return strings.TrimPrefix(strings.Join(parts, "\n"), "\n")
}

// clipResults cuts the longest results until the exchange has about so many tokens, and reports whether it then has.
func (e exchange) clipResults(tokens int64) bool {
	const minTokens = 64
	results := make([]*layoutMessage, 0, len(e))
	for i := 1; i < len(e); i++ {
		results = append(results, &e[i])
	}
	slices.SortStableFunc(results, func(a, b *layoutMessage) int { return len(a.Content) - len(b.Content) })
	tokens -= e[:1].tokens()
	for i, result := range results {
		if clipped := clipMiddle(result.Content, max(tokens/int64(len(results)-i), minTokens)-effect.MessageTokens); clipped != result.Content {
			result.Content = clipped
			result.shownAs = ""
		}
		tokens -= exchange{*result}.tokens()
	}
	return tokens >= 0
}

// clipMiddle keeps the start and the end of a text that has more than so many tokens, and says what it left out.
func clipMiddle(text string, tokens int64) string {
	const markBytes = 100
	maxBytes := int(tokens * effect.BytesPerToken)
	if len(text) <= maxBytes {
		return text
	}
	kept := max(maxBytes-markBytes, 0)
	head := prefixOf(text, kept*3/4)
	tail := text[len(prefixOf(text, len(text)-kept/4)):]
	return fmt.Sprintf("%s\n[clipped to fit the context window: %d of %d bytes are left out here]\n%s",
		head, len(text)-len(head)-len(tail), len(text), tail)
}

// prefixOf returns at most so many bytes from the start of a text, in whole characters.
func prefixOf(text string, bytes int) string {
	for bytes < len(text) && bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:min(bytes, len(text))]
}
