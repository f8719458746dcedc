package machine

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/term"
)

// Site is a goal's place in a program's source.
type Site struct {
	term.Handle
	File         string
	Line, Column int
	// Offset is where the goal starts in the source, in bytes.
	Offset int
	// Goal is the goal as written.
	Goal string
	// Owner is the predicate whose clause holds it, as name/arity.
	Owner string
}

// Place returns file:line.
func (s *Site) Place() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

var atName = term.Intern("$at")

// At marks a goal of a clause body with its site. Compiling removes the mark, so programs never see it.
func At(s *term.Store, site *Site, goal term.Term) term.Term { return s.New(atName, site, goal) }

// WithoutSite returns a goal, dereferenced, apart from the mark that At gave it, if any.
func WithoutSite(t term.Term) (term.Term, *Site) {
	if args, ok := term.Match(t, atName, 2); ok {
		if site, ok := args[0].(*Site); ok {
			return term.Deref(args[1]), site
		}
	}
	return term.Deref(t), nil
}

// Site returns the goal of the program that started last, or nil. Once a run has failed, that is the last goal that failed.
func (m *Machine) Site() *Site { return m.site }

// SetSite makes site the current one again, for a library predicate that has called other goals meanwhile.
func (m *Machine) SetSite(site *Site) { m.site = site }

const (
	maxStackSites  = 16
	maxStackFrames = 256
)

// Stack returns the program's goals in progress, innermost first, without repeats in a row.
func (m *Machine) Stack() []*Site {
	var sites []*Site
	add := func(site *Site) {
		if site != nil && (sites == nil || sites[len(sites)-1] != site) {
			sites = append(sites, site)
		}
	}
	for ; m != nil && len(sites) < maxStackSites; m = m.parent {
		add(m.site)
		f := m.frame
		for n := 0; f != nil && n < maxStackFrames && len(sites) < maxStackSites; n++ {
			add(f.site)
			f = f.parent
		}
	}
	return sites
}
