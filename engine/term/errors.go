package term

import "github.com/durableclause/durableclause/engine/version"

// Thrown is a Prolog exception on its way to a catch/3.
type Thrown struct{ Ball Term }

func (*Thrown) Error() string { return "uncaught Prolog exception" }

// Try runs work and returns the *Thrown or *LimitError that it panics with, if any.
func Try(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Thrown:
			err = cause
		case *LimitError:
			err = cause
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

var contextName = Intern("context")

// Error returns error(name(args...), _), to panic with. The name must be a constant.
func (s *Store) Error(name string, args ...Term) *Thrown {
	formal := s.Atom(name)
	if len(args) > 0 {
		formal = s.New(Intern(name), args...)
	}
	return &Thrown{Ball: s.New(ErrorName, formal, s.NewVar())}
}

// Explain adds a sentence for people to an error made by Error.
func (s *Store) Explain(e *Thrown, message string) *Thrown {
	e.Ball.(*Compound).Args[1] = s.New(contextName, s.NewVar(), String(message))
	return e
}

// InstantiationError says that an argument is unbound.
func (s *Store) InstantiationError() *Thrown { return s.Error("instantiation_error") }

// TypeError says that culprit is not of a type. If it is unbound, that is the error instead.
func (s *Store) TypeError(expected string, culprit Term) *Thrown {
	if IsVar(culprit) {
		return s.InstantiationError()
	}
	return s.Error("type_error", s.Atom(expected), culprit)
}

// DomainError says that culprit has the right type and a wrong value.
func (s *Store) DomainError(domain string, culprit Term) *Thrown {
	return s.Error("domain_error", s.Atom(domain), culprit)
}

// ExistenceError says that there is no such thing of that kind.
func (s *Store) ExistenceError(kind string, culprit Term) *Thrown {
	return s.Error("existence_error", s.Atom(kind), culprit)
}

// PermissionError says that an action is not allowed on culprit.
func (s *Store) PermissionError(action, kind string, culprit Term) *Thrown {
	return s.Error("permission_error", s.Atom(action), s.Atom(kind), culprit)
}

// EvaluationError says why arithmetic has no result.
func (s *Store) EvaluationError(why string) *Thrown { return s.Error("evaluation_error", s.Atom(why)) }

// ZeroDivisorError says that a function of two arguments has divided by zero.
func (s *Store) ZeroDivisorError(function string) *Thrown {
	e := s.EvaluationError("zero_divisor")
	if s.Version.Has(version.ErrorContexts) {
		e.Ball.(*Compound).Args[1] = s.New(contextName, s.New(Slash, s.Atom(function), Integer(2)), s.NewVar())
	}
	return e
}

// RepresentationError says that a value is past what the engine can hold.
func (s *Store) RepresentationError(limit string) *Thrown {
	return s.Error("representation_error", s.Atom(limit))
}

// ResourceError says that a result would be too large.
func (s *Store) ResourceError(resource string) *Thrown {
	return s.Error("resource_error", s.Atom(resource))
}
