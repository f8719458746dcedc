package dml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineCompletions(l *machine.Library) {
	define(l, "llm", 2, (*Session).llm)
	define(l, "sample_token", 2, (*Session).sampleToken)
	define(l, "sample_token", 3, (*Session).sampleToken)
}

// askModel suspends the run for one turn of the model. A permanent fault is thrown, so that no fallback clause hides it.
func (s *Session) askModel(call *effect.ModelCall, onReply func(*effect.Reply) bool) bool {
	call.Choice = s.currentModel().Choice
	return s.askOrShorten(call, onReply, func(fault *effect.Fault) bool { panic(s.modelError(fault)) })
}

// askOrShorten is askModel for a caller that has chosen the model, and can do something about a conversation that is too long.
func (s *Session) askOrShorten(call *effect.ModelCall, onReply func(*effect.Reply) bool, onTooLong func(*effect.Fault) bool) bool {
	if profile := s.profileFor(cmp.Or(call.Choice.Name, s.stepSettings().Context.Model)); profile != nil {
		call.DefaultReasoning = profile.Reasoning
	}
	return s.await(effect.Request{Kind: effect.ModelKind, Model: call}, func(result effect.Result) bool {
		switch fault := result.Fault; {
		case fault != nil && fault.Kind == effect.ContextTooLong:
			return onTooLong(fault)
		case fault != nil:
			panic(s.modelError(fault))
		case result.Reply == nil:
			return s.failBecause(result.Refusal)
		}
		return onReply(result.Reply)
	})
}

func (s *Session) modelError(fault *effect.Fault) *term.Thrown {
	return s.Error("model_error", s.Atom(fault.Kind), s.String(fault.Message))
}

func (s *Session) llm(args []term.Term) bool {
	var conversation *effect.Conversation
	for _, item := range s.Items(args[0]) {
		dict, isDict := term.AsDict(item)
		if !isDict {
			panic(s.TypeError("dict", item))
		}
		content, ok := s.Lookup(dict, contentKey)
		if !ok {
			panic(s.Error("existence_error", s.Atom("key"), contentKey, item))
		}
		message := effect.Message{Role: effect.User, Content: s.text(content), Images: s.imagesOf(dict)}
		if role, ok := s.Lookup(dict, roleKey); ok && slices.Contains([]string{"system", "assistant"}, s.text(role)) {
			message.Role = effect.Role(s.text(role))
		}
		conversation = s.add(conversation, message)
	}
	if conversation == nil {
		panic(s.DomainError("non_empty_list", args[0]))
	}
	call := &effect.ModelCall{Goal: "llm", Description: conversation.Last.Content, Turn: 1, Conversation: conversation}
	return s.askModel(call, func(reply *effect.Reply) bool {
		if reply.CutOff {
			panic(s.Error("model_error", s.Atom("cut_off"), s.String("the reply ran into the limit on output; --max-tokens raises it")))
		}
		return s.Unify(args[1], s.String(reply.Content))
	})
}

// sampleToken is sample_token(+Prompt, -Token) and sample_token(+Prompt, +Allowed, -Token).
func (s *Session) sampleToken(args []term.Term) bool {
	prompt := s.text(args[0])
	call := &effect.ModelCall{
		Goal:         "sample_token",
		Description:  prompt,
		Turn:         1,
		MaxTokens:    1,
		Conversation: s.add(nil, effect.Message{Role: effect.User, Content: prompt}),
	}
	var allowed []string
	if len(args) == 3 {
		for _, item := range s.Items(args[1]) {
			allowed = append(allowed, s.text(item))
		}
	}
	if allowed != nil {
		call.Signature = strings.Join(allowed, ", ")
		call.Conversation = call.Conversation.AddNotice(effect.Message{Role: effect.System, Content: "Reply with exactly one of: " + call.Signature})
	}
	return s.askModel(call, func(reply *effect.Reply) bool {
		words := strings.Fields(reply.Content)
		if len(words) == 0 {
			return s.failBecause("the model's reply was empty")
		}
		return s.Unify(args[len(args)-1], s.String(nearestToken(strings.Trim(words[0], "\"'`"), allowed)))
	})
}

func nearestToken(word string, allowed []string) string {
	if allowed == nil || slices.Contains(allowed, word) {
		return word
	}
	if last := len(word) - 1; last > 0 && strings.ContainsAny(word[last:], ".,;:") && slices.Contains(allowed, word[:last]) {
		return word[:last]
	}
	return allowed[0]
}
