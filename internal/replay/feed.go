package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// MismatchError says that an entry does not answer what the skill asks for.
type MismatchError struct{ error }

// seek runs the skill until a branch waits, and returns its request. That is nil if the branch asks for nothing, or if the skill ends first.
func (m *Machine) seek(ctx context.Context, branch string) (*effect.Request, error) {
	for {
		if err := cmp.Or(ctx.Err(), m.Work(ctx)); err != nil || m.Outcome != nil {
			return nil, err
		}
		if !m.run.StartEarly(branch) {
			return m.RequestOf(branch), nil
		}
	}
}

// Feed runs the skill up to an entry, gives it the entry's result, and returns the request that this answered.
// After a *MismatchError, or the error of a context that ended, the entry has not been used.
func (m *Machine) Feed(ctx context.Context, entry journal.Entry) (*effect.Request, error) {
	request, err := m.seek(ctx, entry.Branch)
	if err != nil {
		return nil, err
	}
	if request == nil && m.Waits() {
		oldest := m.Requests()[0]
		return nil, &MismatchError{fmt.Errorf("%s: the skill asks for %q in %s, where step %d has %q in %s",
			oldest.Place, oldest.Summary(), describeBranch(oldest.Branch), entry.Step, entry.Summary, describeBranch(entry.Branch))}
	}
	if err := entry.Answers(request); err != nil && !mayDifferByVersion(entry, request) {
		return nil, &MismatchError{err}
	}
	m.Answer(entry)
	return request, nil
}

// mayDifferByVersion reports whether an entry may be for this request, as an earlier version numbered its variables.
func mayDifferByVersion(entry journal.Entry, request *effect.Request) bool {
	return request != nil && request.MayVary && entry.Kind == request.Kind
}

func describeBranch(branch string) string {
	if branch == "" {
		return "the main line"
	}
	return "branch " + branch
}

// Step is an entry, and the request that it answers.
type Step struct {
	Entry   journal.Entry
	Request *effect.Request
}

// Replay feeds a run's own journal to a new machine, and yields each step once it is answered. An error is the last thing yielded.
func (m *Machine) Replay(ctx context.Context, entries iter.Seq2[journal.Entry, error]) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		for entry, err := range entries {
			var request *effect.Request
			if err == nil {
				request, err = m.FeedOwn(ctx, entry)
			}
			if !yield(Step{Entry: entry, Request: request}, err) || err != nil {
				return
			}
		}
	}
}

// FeedOwn is Feed for a run's own journal, which may go on after the skill has ended.
func (m *Machine) FeedOwn(ctx context.Context, entry journal.Entry) (*effect.Request, error) {
	request, err := m.Feed(ctx, entry)
	if _, isMismatch := errors.AsType[*MismatchError](err); isMismatch && m.WasInFlight(entry) {
		return m.RequestOf(entry.Branch), nil
	}
	return request, err
}

// WasInFlight reports whether an entry answers a request that was open when the skill ended. A run that ends in a fan-out still records those.
func (m *Machine) WasInFlight(entry journal.Entry) bool {
	return m.Outcome != nil && entry.Branch != "" && entry.Answers(m.RequestOf(entry.Branch)) == nil
}

// ReplayAll is Replay, and then runs the skill on until it waits or ends.
func (m *Machine) ReplayAll(ctx context.Context, entries iter.Seq2[journal.Entry, error]) error {
	for _, err := range m.Replay(ctx, entries) {
		if err != nil {
			return err
		}
	}
	return m.Work(ctx)
}

// Play runs the skill to its end. Whenever it waits, next must return an entry that answers one of its requests.
func (m *Machine) Play(ctx context.Context, next func() (journal.Entry, error)) error {
	for {
		if err := m.Work(ctx); err != nil || m.Outcome != nil {
			return err
		}
		entry, err := next()
		if err != nil {
			return err
		}
		if _, err := m.Feed(ctx, entry); err != nil {
			return err
		}
	}
}
