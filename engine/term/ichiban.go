package term

import (
	"cmp"
	"fmt"
	"io"

	prolog "github.com/ichiban/prolog/engine"
)

// The methods here make our kinds of term into ichiban's Terms, so that its
// predicates can carry them. DML's own order and notation are Store.Compare and
// package syntax.

var _ prolog.Compound = (*Compound)(nil)

// Functor implements ichiban's Compound.
func (c *Compound) Functor() Atom { return c.Name }

// Arity implements ichiban's Compound.
func (c *Compound) Arity() int { return len(c.Args) }

// Arg implements ichiban's Compound.
func (c *Compound) Arg(n int) Term { return Deref(c.Args[n]) }

// WriteTerm implements Term.
func (c *Compound) WriteTerm(w io.Writer, opts *prolog.WriteOptions, env *prolog.Env) error {
	return prolog.WriteCompound(w, c, opts, env)
}

// Compare implements Term.
func (c *Compound) Compare(t Term, env *prolog.Env) int { return prolog.CompareCompound(c, t, env) }

// WriteTerm implements Term.
func (v *Var) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, v.Name())
}

// Compare implements Term.
func (v *Var) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic(v, t, func(a, b *Var) int { return cmp.Compare(a.serial, b.serial) }, env)
}

// WriteTerm implements Term.
func (s String) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, string(s))
}

// Compare implements Term.
func (s String) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic(s, t, cmp.Compare[String], env)
}

// WriteTerm implements Term.
func (a UninternedAtom) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, string(a))
}

// Compare implements Term.
func (a UninternedAtom) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic(a, t, cmp.Compare[UninternedAtom], env)
}

// WriteTerm implements Term.
func (EmptyList) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, "[]")
}

// Compare implements Term.
func (e EmptyList) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic(e, t, func(_, _ EmptyList) int { return 0 }, env)
}

// WriteTerm implements Term.
func (n *BigInt) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, n.Int.String())
}

// Compare implements Term.
func (n *BigInt) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic(n, t, func(a, b *BigInt) int { return a.Int.Cmp(b.Int) }, env)
}

// WriteTerm implements Term.
func (r *Rational) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, r.Rat.Num().String()+"r"+r.Rat.Denom().String())
}

// Compare implements Term.
func (r *Rational) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic(r, t, func(a, b *Rational) int { return a.Rat.Cmp(b.Rat) }, env)
}

// String returns the handle as Prolog prints it.
func (h Handle) String() string { return fmt.Sprintf("<%s>(%d)", h.Kind, h.Serial) }

// WriteTerm implements Term.
func (h Handle) WriteTerm(w io.Writer, _ *prolog.WriteOptions, _ *prolog.Env) error {
	return writeText(w, h.String())
}

// Compare implements Term.
func (h Handle) Compare(t Term, env *prolog.Env) int {
	return prolog.CompareAtomic[Object](h, t, compareObjects, env)
}

func writeText(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}
