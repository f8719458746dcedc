package loader

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// operators keeps each module's apart. A module also has those of user.
type operators struct {
	// userOps is nil for the default table.
	userOps *syntax.Ops
	// withOps lists the keys of ModuleOps.
	withOps []term.Atom
	ownOps  map[moduleOperator]bool
}

type moduleOperator struct {
	module term.Atom
	name   string
}

func (l *loader) defineOperator(module term.Atom, op syntax.Op) {
	if module == machine.User || module == machine.System {
		l.defineUserOperator(op)
	} else {
		l.opsToChange(module).Define(op.Priority, op.Kind, op.Name)
		l.ownOps[moduleOperator{module: module, name: op.Name}] = true
	}
	l.selectOperators()
}

func (l *loader) defineUserOperator(op syntax.Op) {
	if l.userOps == nil {
		l.userOps = syntax.DefaultOps()
	}
	l.userOps.Define(op.Priority, op.Kind, op.Name)
	l.ownOps[moduleOperator{module: machine.User, name: op.Name}] = true
	l.store.Spend(len(l.withOps) * term.WorkPerGas)
	for _, module := range l.withOps {
		if !l.ownOps[moduleOperator{module: module, name: op.Name}] {
			l.ModuleOps[module].Define(op.Priority, op.Kind, op.Name)
		}
	}
}

func (l *loader) opsToChange(module term.Atom) *syntax.Ops {
	const operatorBytes, defaultOperators = 64, 64
	if l.ModuleOps[module] == nil {
		l.store.Charge(operatorBytes * (defaultOperators + len(l.ownOps)))
		l.ModuleOps[module] = l.userOps.Clone()
		l.withOps = append(l.withOps, module)
	}
	return l.ModuleOps[module]
}

// selectOperators makes the reader use those of the current module.
func (l *loader) selectOperators() {
	l.Syntax.Ops = l.userOps
	if l.in != nil && l.ModuleOps[l.in.module] != nil {
		l.Syntax.Ops = l.ModuleOps[l.in.module]
	}
}

// declareOperators applies op/3, and reports whether the operators are user's.
func (l *loader) declareOperators(context term.Atom, args []term.Term) bool {
	module, _ := machine.StripModule(l.store, context, args[2])
	for op := range library.Operators(l.store, args) {
		l.defineOperator(module, op)
	}
	return module == machine.User || module == machine.System
}
