package dml

import (
	"cmp"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func defineCompletions(l *machine.Library) {
	define(l, "llm", 2, (*Session).llm)
	define(l, "sample_token", 2, (*Session).sampleToken)
	define(l, "sample_token", 3, (*Session).sampleToken)
}

// askModel suspends the run for one turn of the model. A permanent fault is thrown, so that no fallback clause hides it.
func (s *Session) askModel(call *effect.ModelCall, onReply func(*effect.Reply) bool) bool {
	call.Choice = s.currentModel().Choice
	call.Caching = s.cachingOfCompletion(call.Conversation)
	return s.askOrShorten(call, onReply, func(fault *effect.Fault) bool { panic(s.modelError(fault)) })
}

// askOrShorten is askModel for a caller that has chosen the model, and can do something about a conversation that is too long.
func (s *Session) askOrShorten(call *effect.ModelCall, onReply func(*effect.Reply) bool, onTooLong func(*effect.Fault) bool) bool {
	if profile := s.profileFor(cmp.Or(call.Choice.Name, s.stepSettings().Context.Model)); profile != nil {
		call.DefaultReasoning = cmp.Or(profile.Reasoning, call.DefaultReasoning)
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
		s.hasRevisedReply = !result.Reply.Predates(1)
		return onReply(result.Reply)
	})
}

func (s *Session) modelError(fault *effect.Fault) *term.Thrown {
	return s.Error("model_error", s.Atom(fault.Kind), s.String(fault.Message))
}

func (s *Session) roleOf(name term.Term) effect.Role {
	role := effect.Role(s.text(name))
	if role == effect.System || role == effect.Assistant {
		return role
	}
	if role != effect.User && role != effect.ToolOutput && s.Version.Has(version.CheckedOptions) {
		panic(s.Explain(s.DomainError("role", name), "the roles are system, user and assistant"))
	}
	return effect.User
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
		if role, ok := s.Lookup(dict, roleKey); ok {
			message.Role = s.roleOf(role)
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
