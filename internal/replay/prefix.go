package replay

import (
	"context"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// Prefix feeds a machine the steps of another run, as a fork or retry takes them: each branch up to its own first step that differs.
type Prefix struct {
	Machine *Machine
	// stopped holds the branches that have come to a step which is not reused.
	stopped map[string]bool
}

// NewPrefix takes a machine at the start of the new run.
func NewPrefix(m *Machine) *Prefix { return &Prefix{Machine: m, stopped: map[string]bool{}} }

// Stop has a branch, and those in it, reuse no more steps. The main line is "".
func (p *Prefix) Stop(branch string) { p.stopped[branch] = true }

// HasStopped reports whether a branch, or one that it lies in, reuses no more steps.
func (p *Prefix) HasStopped(branch string) bool {
	for branch != "" && !p.stopped[branch] {
		branch, _, _ = effect.SplitBranch(branch)
	}
	return p.stopped[branch]
}

// Offer returns the request that an entry answers, or nil if it is not reused, and then its branch has stopped.
// Before the machine gets an entry that fits, accept may change or refuse it.
func (p *Prefix) Offer(ctx context.Context, entry *journal.Entry, accept func(*effect.Request) bool) (*effect.Request, error) {
	if p.HasStopped(entry.Branch) {
		return nil, nil
	}
	request, err := p.Machine.seek(ctx, entry.Branch)
	if err != nil {
		return nil, err
	}
	if entry.Answers(request) != nil || !accept(request) {
		p.Stop(entry.Branch)
		return nil, nil
	}
	p.Machine.Answer(*entry)
	return request, nil
}
