package dml

import (
	"slices"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const messageBytes = 192

// memory is a conversation as a term, so that backtracking restores it like any binding.
type memory struct {
	term.Handle
	conversation *effect.Conversation
	// hasDialogue says that it has a message other than a system one, and misplacedSystem that a system one follows that.
	hasDialogue, hasSystem, misplacedSystem bool
	// notes are those that the model has written under the FreshWindow strategy.
	notes []note
}

func (m *memory) Count(c *term.Census) {
	countConversation(c, m.conversation)
	countNotes(c, m.notes)
}

// withConversation returns the memory with another conversation, whose system messages come first.
func (m *memory) withConversation(conversation *effect.Conversation) *memory {
	return &memory{
		conversation: conversation,
		notes:        m.notes,
		hasDialogue:  conversation != nil && conversation.Last.Role != effect.System,
		hasSystem:    conversation != nil && m.hasSystem,
	}
}

type countedConversation effect.Conversation

func countConversation(c *term.Census, conversation *effect.Conversation) {
	if conversation != nil {
		c.AddHolder((*countedConversation)(conversation))
	}
}

func (cc *countedConversation) Count(c *term.Census) {
	c.AddBytes(messageBytes + len(cc.Last.Echo))
	c.AddText(cc.Last.Content)
	c.AddText(cc.Canonical)
	for _, call := range cc.Last.Calls {
		c.AddText(call.Arguments)
	}
	countConversation(c, cc.Before)
}

var (
	messageTag  = term.Intern("message")
	roleKey     = term.Intern("role")
	contentKey  = term.Intern("content")
	clearOption = term.Intern("clear")
)

func defineMemory(l *machine.Library) {
	adding := func(role effect.Role) func(*Session, []term.Term) bool {
		return func(s *Session, args []term.Term) bool {
			message := effect.Message{Role: role, Content: s.text(args[0])}
			add := func() bool { return s.setMemory(s.remember(s.currentMemory(), message)) }
			if role == effect.System {
				return add()
			}
			return s.compactMemory(add, BeforeUserMessage)
		}
	}
	define(l, "system", 1, adding(effect.System))
	define(l, "user", 1, adding(effect.User))
	define(l, "get_memory", 1, (*Session).getMemory)
	define(l, "clear_memory", 0, func(s *Session, _ []term.Term) bool { return s.setMemory(&memory{}) })
	define(l, "push_context", 0, (*Session).pushContext)
	define(l, "push_context", 1, (*Session).pushContext)
	define(l, "pop_context", 0, (*Session).popContext)
	define(l, "$swap_memory", 2, func(s *Session, args []term.Term) bool {
		replacement, ok := args[1].(*memory)
		if !ok {
			replacement = &memory{}
		}
		return s.Unify(args[0], s.currentMemory()) && s.setMemory(replacement)
	})
}

func (s *Session) currentMemory() *memory { return term.Deref(s.memory).(*memory) }

// Remembered returns the conversation that is in memory now.
func (s *Session) Remembered() *effect.Conversation { return s.currentMemory().conversation }

func (s *Session) setMemory(m *memory) bool {
	s.Assign(&s.memory, m)
	return true
}

func (s *Session) add(conversation *effect.Conversation, message effect.Message) *effect.Conversation {
	return s.addShownAs(conversation, message, "")
}

// addShownAs meters the hashing that a longer conversation costs.
func (s *Session) addShownAs(conversation *effect.Conversation, message effect.Message, shownAs string) *effect.Conversation {
	s.Charge(messageBytes + len(message.Content) + len(message.Echo) + len(shownAs))
	s.Spend(16*term.WorkPerGas + len(message.Content))
	return conversation.AddShownAs(message, shownAs)
}

func (s *Session) remember(m *memory, message effect.Message) *memory {
	isSystem := message.Role == effect.System
	return &memory{
		conversation:    s.add(m.conversation, message),
		hasDialogue:     m.hasDialogue || !isSystem,
		hasSystem:       m.hasSystem || isSystem,
		misplacedSystem: m.misplacedSystem || isSystem && m.hasDialogue,
		notes:           m.notes,
	}
}

// systemFirst returns the memory with its system messages moved to the front.
func (s *Session) systemFirst(m *memory) *memory {
	if !m.misplacedSystem {
		return m
	}
	ordered := m.withConversation(nil)
	messages := m.conversation.Messages()
	for _, system := range []bool{true, false} {
		for _, message := range messages {
			if (message.Role == effect.System) == system {
				ordered = s.remember(ordered, message)
			}
		}
	}
	return ordered
}

func (s *Session) getMemory(args []term.Term) bool {
	var dicts []term.Term
	for c := s.currentMemory().conversation; c != nil; c = c.Before {
		pairs := []term.Pair{{Key: roleKey, Value: s.Atom(string(c.Last.Role))}, {Key: contentKey, Value: term.String(c.Last.Content)}}
		if c.Last.Images != nil {
			pairs = append(pairs, term.Pair{Key: mediaName, Value: s.describeImages(c.Last.Images)})
		}
		dicts = append(dicts, s.NewDict(messageTag, pairs))
	}
	slices.Reverse(dicts)
	return s.Unify(args[0], s.List(dicts...))
}

func (s *Session) pushContext(args []term.Term) bool {
	if len(args) == 1 && args[0] != clearOption {
		panic(s.DomainError("clear", args[0]))
	}
	s.Assign(&s.savedMemories, s.Cons(s.currentMemory(), term.Deref(s.savedMemories)))
	return len(args) == 0 || s.setMemory(&memory{})
}

func (s *Session) popContext([]term.Term) bool {
	if saved, ok := term.Match(s.savedMemories, term.ConsName, 2); ok {
		s.Assign(&s.memory, saved[0])
		s.Assign(&s.savedMemories, saved[1])
	}
	return true
}
