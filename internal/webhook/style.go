package webhook

import (
	"sort"
	"strings"
	"unicode/utf16"

	"github.com/durableclause/durableclause/internal/controls"
)

// style is how a message is written for one kind of receiver.
type style struct {
	// longest is in UTF-16 units, of which a text has at least as many as it has characters.
	longest int
	// escape is for all text, and escapeProse also for what is outside a code block.
	escape      func(string) string
	escapeProse func(string) string
	// keepsAddresses is for a chat that can be told to fetch no previews.
	keepsAddresses bool
	// hasCode says that the receiver may read Markdown, which only a code block holds off.
	hasCode   bool
	isOneLine bool
}

var (
	slackStyle   = style{longest: 4000, escape: escapeForSlack, keepsAddresses: true}
	discordStyle = style{longest: 2000, escape: breakMarkup, escapeProse: discordEscapes.Replace, keepsAddresses: true, hasCode: true}
	// Google Chat takes 32,000 bytes, and a unit is at most six in JSON.
	googleStyle = style{longest: 4000, escape: breakMarkup, hasCode: true}
	// These two go to receivers that may be any chat, so they keep within the lowest limit.
	anyChatStyle = style{longest: 2000, escape: breakMarkup, hasCode: true}
	lineStyle    = style{longest: 2000, escape: breakMarkup, hasCode: true, isOneLine: true}
)

// longestStep leaves room for the rest of a message, however much of an id must be escaped.
const longestStep = 500

// write puts the link last, so that nothing after it is taken for a part of it. It is never cut.
func (s style) write(m message) string {
	if m.link == "" {
		return s.writeWords(m)
	}
	link := "\n" + m.linkPurpose + ": " + m.link
	if s.isOneLine {
		link = " · " + m.linkPurpose + ": " + m.link
	}
	shorter := s
	shorter.longest -= length(link)
	text := shorter.writeWords(m) + link
	if length(text) > s.longest {
		// A very long id is in the link and in the commands, and leaves no room for both.
		return s.writeWords(m)
	}
	return text
}

func (s style) writeWords(m message) string {
	head := s.fitOwn(m.id, s.longest/8) + " "
	if m.quote == "" {
		tail := s.step(m.next)
		return head + s.fitProse(m.status, s.longest-length(head+tail)) + tail
	}
	head += s.fitProse(m.status, s.longest/3) + m.label + s.separator()
	warning := ""
	if m.warning != "" {
		warning = s.separator() + s.fitProse(m.warning, s.longest/4)
	}
	quote := s.prose
	if s.hasCode && (m.isCommand || !s.isOneLine) {
		quote = s.codeBlock
	} else if !s.isOneLine {
		quote = s.inert
	}

	tail := warning
	if !s.isOneLine {
		tail += s.step(m.next)
	}
	shown, isWhole := fit(m.quote, s.longest-length(head+tail), quote)
	if !isWhole {
		tail = warning + s.step(m.ifCut)
		shown, _ = fit(m.quote, s.longest-length(head+tail), quote)
	}
	return head + shown + tail
}

func (s style) separator() string {
	if s.isOneLine {
		return " "
	}
	return "\n"
}

// inert returns a model's or a page's words so that the chat only shows them.
func (s style) inert(text string) string {
	text = s.escape(controls.Spell(text))
	if s.keepsAddresses {
		return text
	}
	return breakAddresses(text)
}

func (s style) prose(text string) string {
	text = s.inert(strings.Join(strings.Fields(text), " "))
	if s.hasCode {
		// A backquote here could pair with one in the code block, and so undo that.
		text = strings.ReplaceAll(text, "`", "'")
	}
	if s.escapeProse != nil {
		text = s.escapeProse(text)
	}
	return text
}

func (s style) codeBlock(text string) string {
	if s.isOneLine {
		text = strings.ReplaceAll(text, "\n", `\n`)
	}
	return "```" + s.separator() + breakFences(s.inert(text)) + s.separator() + "```"
}

func (s style) step(next step) string {
	if next.words == nil {
		return ""
	}
	command := s.fitOwn(next.command(), longestStep)
	if s.isOneLine {
		return " (" + next.purpose + ": " + command + ")"
	}
	if s.hasCode {
		command = "`" + command + "`"
	}
	return "\n" + next.purpose + ": " + command
}

func (s style) fitProse(text string, room int) string {
	shown, _ := fit(text, room, s.prose)
	return shown
}

// fitOwn is for the submitter's id, which people copy, so a dot in it stays as it is.
func (s style) fitOwn(text string, room int) string {
	shown, _ := fit(strings.ReplaceAll(text, "`", "'"), room, s.escape)
	return shown
}

// fit writes a text, or else as much of it as has room with an ellipsis. It cuts before it writes, so no escape is cut in two.
func fit(text string, room int, write func(string) string) (shown string, isWhole bool) {
	if whole := write(text); length(whole) <= room {
		return whole, true
	}
	characters := []rune(text)
	start := func(count int) string { return write(string(characters[:count]) + "…") }
	tooMany := sort.Search(min(len(characters), room), func(count int) bool { return length(start(count)) > room })
	return start(max(tooMany-1, 0)), false
}

func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
