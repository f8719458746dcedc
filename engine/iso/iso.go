// Package iso is the adapter through which the engine calls ichiban/prolog's predicates.
package iso

import (
	"context"
	"errors"

	prolog "github.com/ichiban/prolog/engine"

	"github.com/durableclause/durableclause/engine/term"
)

// In ichiban's terms a list is made of '.'/2 and the atom [].
var (
	stockCons = term.Dot
	stockNil  = term.Intern("[]")
)

// function is a deterministic predicate of ichiban's with one input and one output.
type function func(vm *prolog.VM, in, out prolog.Term, k prolog.Cont, env *prolog.Env) *prolog.Promise

// apply returns f's output for in, or nil if it fails. Our own terms inside the
// input pass through untouched, so only the structure that f adds is converted.
func apply(s *term.Store, f function, in term.Term) term.Term {
	var result term.Term
	out := prolog.NewVariable()
	_, err := f(&prolog.VM{}, in, out, func(env *prolog.Env) *prolog.Promise {
		result = (&importer{store: s, env: env, vars: map[prolog.Variable]*term.Var{}}).convert(out, 0)
		return prolog.Bool(true)
	}, nil).Force(context.Background())
	if exception, ok := errors.AsType[prolog.Exception](err); ok {
		panic(&term.Thrown{Ball: (&importer{
			store: s,
			env:   nil,
			vars:  map[prolog.Variable]*term.Var{},
		}).convert(exception.Term(), 0)})
	}
	return result
}

// importer replaces ichiban's variables, which are numbered for the whole process, with the run's.
type importer struct {
	store *term.Store
	env   *prolog.Env
	vars  map[prolog.Variable]*term.Var
}

func (im *importer) convert(t prolog.Term, depth int) term.Term {
	switch t := im.env.Resolve(t).(type) {
	case prolog.Variable:
		if im.vars[t] == nil {
			im.vars[t] = im.store.NewVar()
		}
		return im.vars[t]
	case *term.Compound:
		return t
	case prolog.Compound:
		name := t.Functor()
		if name == stockCons && t.Arity() == 2 {
			name = term.ConsName
		}
		c := im.store.Alloc(name, t.Arity())
		im.store.Charge(0)
		for i := range c.Args {
			c.Args[i] = im.convert(t.Arg(i), im.store.Descend(depth))
		}
		return c
	default:
		return t
	}
}
