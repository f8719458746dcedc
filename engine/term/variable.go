package term

import "strconv"

// Var is a variable: a cell that is bound once, until backtracking clears it.
type Var struct {
	ref        Term
	serial     uint64
	attributes *attributeSlot
}

// Serial orders the variables of a run by age.
func (v *Var) Serial() uint64 { return v.serial }

// Name returns how the variable prints.
func (v *Var) Name() string { return "_G" + strconv.FormatUint(v.serial, 10) }

// Deref follows bound variables. If it returns a *Var, that is unbound.
func Deref(t Term) Term {
	for {
		v, ok := t.(*Var)
		if !ok || v.ref == nil {
			return t
		}
		t = v.ref
	}
}

// IsVar reports whether t is unbound.
func IsVar(t Term) bool {
	_, ok := Deref(t).(*Var)
	return ok
}

// Bind binds the unbound v to a dereferenced term other than itself.
func (s *Store) Bind(v *Var, value Term) {
	v.ref = value
	if v.serial <= s.choiceSerial || v.attributes != nil {
		s.noteBinding(v)
	}
}

func (s *Store) noteBinding(v *Var) {
	if v.serial <= s.choiceSerial {
		s.record(&v.ref, nil, v.serial)
	}
	if v.Attributed() {
		s.Woken = append(s.Woken, v)
	}
}

// attributeSlot holds att(Module, Value, More), ending in [].
type attributeSlot struct{ chain Term }

func (a *attributeSlot) Count(c *Census) { c.Add(a.chain) }

var attName = Intern("att")

// Attributed reports whether v has an attribute.
func (v *Var) Attributed() bool { return v.attributes != nil && v.Attributes() != Nil }

// Attributes returns att(Module, Value, More), ending in []. A bound variable keeps its last.
func (v *Var) Attributes() Term {
	if v.attributes == nil {
		return Nil
	}
	return Deref(v.attributes.chain)
}

// Attribute returns the value that module has put on v.
func (v *Var) Attribute(module Term) (Term, bool) {
	for att, ok := Match(v.Attributes(), attName, 3); ok; att, ok = Match(att[2], attName, 3) {
		if Deref(att[0]) == module {
			return Deref(att[1]), true
		}
	}
	return nil, false
}

// PutAttribute sets module's value on v until backtracking. A nil value removes it.
func (s *Store) PutAttribute(v *Var, module, value Term) {
	s.SetAttributes(v, s.withAttribute(v.Attributes(), module, value))
}

// SetAttributes replaces all of v's attributes until backtracking.
func (s *Store) SetAttributes(v *Var, chain Term) {
	if v.attributes == nil {
		v.attributes = &attributeSlot{chain: &Var{ref: Nil, serial: v.serial}}
	}
	s.Assign(&v.attributes.chain, chain)
}

func (s *Store) withAttribute(chain, module, value Term) Term {
	more := Nil
	if att, ok := Match(chain, attName, 3); ok {
		if Deref(att[0]) != module {
			return s.New(attName, att[0], att[1], s.withAttribute(att[2], module, value))
		}
		more = att[2]
	}
	if value == nil {
		return more
	}
	return s.New(attName, module, value, more)
}
