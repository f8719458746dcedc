package dml

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/effect"
)

// layout is a conversation taken apart, so that a shorter one can be made of it.
type layout struct {
	system    []effect.Message
	exchanges []exchange
	// task is the index of the exchange that sets the current task, or -1.
	task int
	// attached holds those with images that the skill has added for it, or for the next. No summary can stand for them.
	attached []int
}

func (l layout) stays(index int) bool { return index == l.task || slices.Contains(l.attached, index) }

// exchange is a message with the results of its calls, which are never parted from it.
type exchange []line

type line struct {
	effect.Message
	isNotice bool
	// words are the engine's for the message, if it has any.
	words string
}

func lastLine(c *effect.Conversation) line {
	last := line{Message: c.Last, isNotice: c.EndsInNotice()}
	if c.Canonical != "" {
		last.words = c.Last.Content
		last.Content = c.Canonical
	}
	return last
}

// takeApart leaves out the engine's reminders. Task is the text of the message that sets the current one, or empty.
func (s *Session) takeApart(c *effect.Conversation, task string) layout {
	var lines []line
	for ; c != nil; c = c.Before {
		s.Spend(4)
		lines = append(lines, lastLine(c))
	}
	l := layout{task: -1}
	for _, next := range slices.Backward(lines) {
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

// fixedTokens is the size of what always stays.
func (l layout) fixedTokens() (sum int64) {
	for _, message := range l.system {
		sum += message.Tokens()
	}
	for i, e := range l.exchanges {
		if l.stays(i) {
			sum += e.tokens()
		}
	}
	return sum
}

// startWithin returns the first of the newest exchanges before end that together have at most so many tokens, those that stay aside.
func (l layout) startWithin(end int, tokens int64) int {
	for ; end > 0; end-- {
		if !l.stays(end - 1) {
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

// rebuild returns the system text, the task, what stands for the exchanges before from, and the others.
func (s *Session) rebuild(l layout, from int, standIn ...line) (c *effect.Conversation) {
	for _, message := range l.system {
		c = s.add(c, message)
	}
	var task string
	// Models take two turns of their own in a row, or one at the end, for a reply to be continued.
	giveTurn := func() {
		if task != "" && c.Last.Role == effect.Assistant {
			c = c.AddNotice(effect.Message{Role: effect.User, Content: goOnWith(task)})
		}
	}
	add := func(lines exchange, isTask bool) {
		for _, next := range lines {
			if next.Role == effect.Assistant {
				giveTurn()
			}
			if next.isNotice {
				c = c.AddNotice(next.Message)
			} else {
				c = s.addWorded(c, next.Message, next.words)
			}
		}
		if isTask {
			task = lines[0].Content
		}
	}
	// A task that has not begun stays last.
	if l.task >= 0 && l.task == len(l.exchanges)-1 {
		from = min(from, l.task)
	}
	hasBegun := l.task >= 0 && l.task < from
	if !hasBegun {
		add(standIn, false)
	}
	for i := range from {
		if l.stays(i) {
			add(l.exchanges[i], i == l.task)
		}
	}
	if hasBegun {
		add(standIn, false)
	}
	for i := from; i < len(l.exchanges); i++ {
		add(l.exchanges[i], i == l.task)
	}
	giveTurn()
	return c
}

func goOnWith(task string) string {
	return "Go on from where the work stands, and do not redo what is done. The step is still the one that begins: " + effect.Headline(task)
}

// spoken returns the exchanges from start up to end as plain messages, which any model takes without being offered their tools.
func (l layout) spoken(start, end int) (messages []effect.Message) {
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
	const leastTokens = 64
	results := make([]*line, 0, len(e))
	for i := 1; i < len(e); i++ {
		results = append(results, &e[i])
	}
	slices.SortStableFunc(results, func(a, b *line) int { return len(a.Content) - len(b.Content) })
	tokens -= e[:1].tokens()
	for i, result := range results {
		if clipped := clipMiddle(result.Content, max(tokens/int64(len(results)-i), leastTokens)-effect.MessageTokens); clipped != result.Content {
			result.Content = clipped
			result.words = ""
		}
		tokens -= exchange{*result}.tokens()
	}
	return tokens >= 0
}

// clipMiddle keeps the start and the end of a text that has more than so many tokens, and says what it left out.
func clipMiddle(text string, tokens int64) string {
	const markBytes = 100
	most := int(tokens * effect.BytesPerToken)
	if len(text) <= most {
		return text
	}
	kept := max(most-markBytes, 0)
	head := startOf(text, kept*3/4)
	tail := text[len(startOf(text, len(text)-kept/4)):]
	return fmt.Sprintf("%s\n[clipped to fit the context window: %d of %d bytes are left out here]\n%s", head, len(text)-len(head)-len(tail), len(text), tail)
}

// startOf returns at most so many bytes from the start of a text, in whole characters.
func startOf(text string, bytes int) string {
	for bytes < len(text) && bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:min(bytes, len(text))]
}
