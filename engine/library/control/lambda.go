package control

import (
	"github.com/durableclause/durableclause/engine/library/terms"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const maxLambdaArguments = 7

var lambdaName = term.Intern(">>")

func defineLambdas(l *machine.Library) {
	for extra := range maxLambdaArguments + 1 {
		l.Define(">>", 2+extra, compiledOr(lambdaName, 2, callLambda))
		l.Define("/", 2+extra, compiledOr(term.Slash, 2, func(m *machine.Machine, args []term.Term) bool {
			return m.Call(terms.Rename(m.Store, args[1], m.Variables(args[0])), args[2:]...)
		}))
		l.Define(`\`, 1+extra, compiledOr('\\', 1, func(m *machine.Machine, args []term.Term) bool {
			return m.Call(terms.Rename(m.Store, args[0], nil), args[1:]...)
		}))
		l.Define("^", 2+extra, func(m *machine.Machine, args []term.Term) bool {
			if len(args) == 2 {
				return m.Call(args[1])
			}
			return m.Unify(args[0], args[2]) && m.Call(args[1], args[3:]...)
		})
		l.DeclareQualified(machine.Key{Name: lambdaName, Arity: 2 + extra}, 1)
		l.DeclareQualified(machine.Key{Name: term.Slash, Arity: 2 + extra}, 1)
		l.DeclareQualified(machine.Key{Name: '\\', Arity: 1 + extra}, 0)
		l.DeclareQualified(machine.Key{Name: '^', Arity: 2 + extra}, 1)
	}
	l.DeclareMeta('^', machine.Data, machine.InspectedGoal)
}

// callLambda is Free/Parameters>>Body, called with arguments. Each call gets its own copy of all variables but Free's.
func callLambda(m *machine.Machine, args []term.Term) bool {
	parameters := machine.WithoutModule(args[0])
	extra := args[2:]
	var free []*term.Var
	if both, ok := term.Match(parameters, term.Slash, 2); ok {
		free = m.Variables(both[0])
		parameters = both[1]
	}
	lambda := terms.Rename(m.Store, m.New(lambdaName, parameters, args[1]), free).(*term.Compound)
	fits := true
	tail := m.EachItem(lambda.Args[0], func(parameter term.Term) bool {
		if len(extra) == 0 {
			panic(m.DomainError("lambda_parameters", m.New(lambdaName, args[0], args[1])))
		}
		fits = m.Unify(parameter, extra[0])
		extra = extra[1:]
		return fits
	})
	if fits && tail != term.Nil {
		panic(m.TypeError("list", tail))
	}
	return fits && m.Call(lambda.Args[1], extra...)
}

// lambdaBody returns the position of the body in the call of a lambda, or -1.
func lambdaBody(key machine.Key) int {
	switch {
	case key.Name == '\\' && key.Arity >= 1:
		return 0
	case (key.Name == lambdaName || key.Name == term.Slash || key.Name == '^') && key.Arity >= 2:
		return 1
	}
	return -1
}
