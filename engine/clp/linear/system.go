package linear

import (
	"slices"

	"github.com/durableclause/durableclause/engine/clp/simplex"
	"github.com/durableclause/durableclause/engine/term"
)

// Variables that constraints connect share a home: a hidden variable whose
// attribute holds their tableau. A tableau, once stored, is never changed, and
// all else is ordinary terms. So backtracking undoes everything, and
// copy_term/2 gives an independent copy of the whole system.
var (
	moduleName = term.Intern("clpqr")
	homeModule = term.Intern("$linear_home")

	// '$linear'(Home, Column, Waiting) is the attribute of a constrained variable. Home is [] until it is in a tableau.
	stateName = term.Intern("$linear")
	// '$system'(Tableau, Owners) is that of a home. Owners has the variable, or [], for each column.
	systemName = term.Intern("$system")
	// '$moved'(Home, Offset) is that of a home whose system has joined another.
	movedName = term.Intern("$moved")
)

type tableauObject struct {
	term.Handle
	tableau *simplex.Tableau
}

func (t *tableauObject) Count(c *term.Census) { c.AddHolder(t.tableau) }

// columnRef is a column of the tableau at some home. Its zero value is nowhere.
type columnRef struct {
	home   *term.Var
	column int
}

// system is a working copy of the constraints on some variables.
type system struct {
	*solver
	tableau *simplex.Tableau
	owners  []term.Term
	// homes are where its parts came from, and offsets where their columns now start.
	homes   []*term.Var
	offsets map[*term.Var]int
	// newVariables are the variables that had no column.
	newVariables []*term.Var
	columns      map[*term.Var]int
}

// corrupt is the error for an attribute that a program has put together itself.
func (s *solver) corrupt(t term.Term) *term.Thrown { return s.TypeError("clpqr_attribute", t) }

// unpack returns the column and the waiting goals in an attribute.
func (s *solver) unpack(attribute term.Term) (columnRef, term.Term) {
	state, ok := term.Match(attribute, stateName, 3)
	if !ok {
		panic(s.corrupt(attribute))
	}
	if term.Deref(state[0]) == term.Nil {
		return columnRef{}, state[2]
	}
	column := 0
	for link, depth := state, 0; ; depth = s.Descend(depth) {
		s.Spend(term.WorkPerGas)
		home, isVar := term.Deref(link[0]).(*term.Var)
		offset, isInteger := term.Deref(link[1]).(term.Integer)
		if !isVar || !isInteger {
			panic(s.corrupt(attribute))
		}
		column += int(offset)
		content, _ := home.Attribute(homeModule)
		link, ok = term.Match(content, movedName, 2)
		if ok {
			continue
		}
		if _, owners := s.stored(home); column < 0 || column >= len(owners) {
			panic(s.corrupt(attribute))
		}
		return columnRef{home: home, column: column}, state[2]
	}
}

func (s *solver) stateOf(v *term.Var) (columnRef, term.Term) {
	if attribute, ok := v.Attribute(moduleName); ok {
		return s.unpack(attribute)
	}
	return columnRef{}, term.Nil
}

func (s *solver) setState(v *term.Var, at columnRef, waiting term.Term) {
	s.Spend(4 * term.WorkPerGas)
	switch {
	case at.home != nil:
		s.PutAttribute(v, moduleName, s.New(stateName, at.home, term.Integer(at.column), waiting))
	case term.Deref(waiting) != term.Nil:
		s.PutAttribute(v, moduleName, s.New(stateName, term.Nil, term.Integer(0), waiting))
	default:
		s.PutAttribute(v, moduleName, nil)
	}
}

func (s *solver) stored(home *term.Var) (*simplex.Tableau, []term.Term) {
	content, _ := home.Attribute(homeModule)
	if parts, ok := term.Match(content, systemName, 2); ok {
		object, isTableau := term.Deref(parts[0]).(*tableauObject)
		owners, ok := term.Deref(parts[1]).(*term.Compound)
		if isTableau && ok && len(owners.Args) == object.tableau.Len() {
			return object.tableau, owners.Args
		}
	}
	panic(s.corrupt(term.Nil))
}

// open returns one system that covers a column and the variables of some expressions.
func (s *solver) open(also columnRef, expressions ...*expression) *system {
	s.Spend(12 * term.WorkPerGas)
	y := &system{solver: s, offsets: map[*term.Var]int{}, columns: map[*term.Var]int{}}
	y.include(also.home)
	for _, e := range expressions {
		for _, m := range e.linear {
			at, _ := s.stateOf(m.of.(*term.Var))
			y.include(at.home)
		}
	}
	// The largest keeps its numbering, so that a column moves only a few times in all.
	slices.SortStableFunc(y.homes, func(a, b *term.Var) int { return y.offsets[b] - y.offsets[a] })
	y.tableau = simplex.New(s.Store)
	for i, home := range y.homes {
		tableau, owners := s.stored(home)
		y.owners = append(y.owners, owners...)
		if i == 0 {
			y.tableau = tableau.Clone()
			y.offsets[home] = 0
		} else {
			y.offsets[home] = y.tableau.Absorb(tableau)
		}
	}
	return y
}

// include notes a home, with its size in place of its offset for now.
func (y *system) include(home *term.Var) {
	if _, known := y.offsets[home]; home != nil && !known {
		y.Spend(2 * term.WorkPerGas)
		_, owners := y.stored(home)
		y.homes = append(y.homes, home)
		y.offsets[home] = len(owners)
	}
}

func (y *system) columnAt(at columnRef) int { return y.offsets[at.home] + at.column }

func (y *system) column(v *term.Var) int {
	if at, _ := y.stateOf(v); at.home != nil {
		return y.columnAt(at)
	}
	if _, known := y.columns[v]; !known {
		y.Spend(2 * term.WorkPerGas)
		y.newVariables = append(y.newVariables, v)
		y.columns[v] = y.tableau.NewVariable()
	}
	return y.columns[v]
}

// sum returns the linear part of e, with any further terms, over the tableau's columns.
func (y *system) sum(e *expression, terms ...simplex.Term) *simplex.Sum {
	for _, m := range e.linear {
		terms = append(terms, simplex.Term{Variable: y.column(m.of.(*term.Var)), Coefficient: m.coefficient})
	}
	return y.Collect(terms, e.constant)
}

// commit stores the system, and binds the variables that it has fixed.
func (y *system) commit() {
	if len(y.homes) == 0 {
		y.homes = append(y.homes, y.NewVar())
	}
	home := y.homes[0]
	owners := y.Alloc(systemName, y.tableau.Len())
	y.Spend(8*term.WorkPerGas + 2*len(owners.Args))
	for i := copy(owners.Args, y.owners); i < len(owners.Args); i++ {
		owners.Args[i] = term.Nil
	}
	y.Allocated(y.tableau.Bytes())
	y.PutAttribute(home, homeModule, y.New(systemName, &tableauObject{Handle: y.NewHandle("tableau"), tableau: y.tableau}, owners))
	for _, other := range y.homes[1:] {
		y.PutAttribute(other, homeModule, y.New(movedName, home, term.Integer(y.offsets[other])))
	}
	for _, v := range y.newVariables {
		_, waiting := y.stateOf(v)
		owners.Args[y.columns[v]] = v
		y.setState(v, columnRef{home: home, column: y.columns[v]}, waiting)
	}
	for _, column := range y.tableau.Fixed {
		// An owner that is already bound, even to another variable, is checked by its own hook.
		if v, ok := term.Deref(owners.Args[column]).(*term.Var); ok {
			if at, waiting := y.stateOf(v); at == (columnRef{home: home, column: column}) {
				y.setState(v, columnRef{}, waiting)
				y.Bind(v, y.answer(y.tableau.Value(y.Variable(column))))
			}
		}
	}
}
