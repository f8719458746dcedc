package dml

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	// MaxWidth is how many items of one fan-out may be worked on at once.
	MaxWidth = 100
	// MaxDepth is how deep fan-outs nest.
	MaxDepth = 16

	itemBytes = 160
)

// FanOut is a pmap/3 or swarm/3,4 in progress. Its session waits, while the scheduler starts and ends its items.
type FanOut struct {
	// Width is how many items may be worked on at once.
	Width int
	// Needed is how many items, from the first, must end before Join. An exception that the fan-out rethrows lowers
	// it.
	Needed int

	parent  *Session
	number  int
	isPmap  bool
	worker  term.Term
	items   []item
	results term.Term
	seed    uint64
	// compactor is set if the one item is a call of a compactor.
	compactor *compactorCall
}

type item struct {
	input term.Term
	// session is set while the item is worked on.
	session *Session
	ended   bool

	// An item that has ended has a value, an exception, or else a failure in words.
	value       term.Term
	exception   *machine.Uncaught
	failure     string
	toolFailure string
	work        int64
	fileDigest  fileDigest
	facts       newFacts
}

var (
	branchName     = term.Intern("$branch")
	pmapName       = term.Intern("pmap")
	modelErrorName = term.Intern("model_error")
	okName         = term.Intern("ok")
	failedName     = term.Intern("failed")
)

func defineFanOut(l *machine.Library) {
	define(l, "$fan_out", 5, (*Session).fanOut)
	define(l, "$enter_branch", 2, func(s *Session, args []term.Term) bool {
		if s.parentFanOut == nil {
			return false
		}
		s.ChargeForBranch()
		task, _ := term.Match(s.CopyWithAttributes(s.Cons(s.parentFanOut.worker, s.item.input)), term.ConsName, 2)
		return s.Unify(args[0], task[0]) && s.Unify(args[1], task[1])
	})
	define(l, "$leave_branch", 1, func(s *Session, args []term.Term) bool {
		if s.parentFanOut != nil {
			s.item.value = s.CopyWithAttributes(args[0])
		}
		return s.parentFanOut != nil
	})
	define(l, "$branch_name", 1, func(s *Session, args []term.Term) bool { return s.Unify(args[0], s.Atom(s.branch)) })
}

// fanOut is '$fan_out'(+Kind, +Worker, +Items, -Results, +Width).
func (s *Session) fanOut(args []term.Term) bool {
	width, ok := args[4].(term.Integer)
	if !ok || width < 1 || width > MaxWidth {
		panic(s.Explain(s.DomainError("width", args[4]), fmt.Sprintf("from 1 to %d items can be worked on at once", MaxWidth)))
	}
	if s.depth >= MaxDepth {
		panic(s.Explain(s.ResourceError("fan_out_depth"), fmt.Sprintf("pmap and swarm nest at most %d deep", MaxDepth)))
	}
	s.allParams() // Read here once, and not in each branch.
	inputs := s.Items(args[2])
	s.Charge(len(inputs) * itemBytes)
	s.fanOuts++
	f := &FanOut{
		Width:   int(width),
		Needed:  len(inputs),
		parent:  s,
		number:  s.fanOuts,
		isPmap:  args[0] == pmapName,
		worker:  args[1],
		items:   make([]item, len(inputs)),
		results: args[3],
		seed:    s.NextSeed(),
	}
	for i, input := range inputs {
		f.items[i].input = input
	}
	return s.saveOpenFiles(func() bool {
		s.openFanOut = f
		return s.Suspend()
	})
}

// Count implements term.Holder.
func (f *FanOut) Count(c *term.Census) {
	c.AddBytes(len(f.items) * itemBytes)
	c.Add(f.worker, f.results)
	for i := range f.items {
		it := &f.items[i]
		c.Add(it.input, it.value)
		c.AddText(it.failure)
		c.AddBytes(it.facts.heldBytes())
		if it.exception != nil {
			c.Add(it.exception.Ball)
		}
		if it.session != nil {
			c.AddHolder(it.session.Machine)
		}
	}
}

// Number counts a branch's fan-outs from 1.
func (f *FanOut) Number() int { return f.number }

// CanStart reports whether there is such an item, counted from 0, and it has not been started.
func (f *FanOut) CanStart(index int) bool {
	return index >= 0 && index < len(f.items) && f.items[index].session == nil && !f.items[index].ended
}

// Start returns the session of an item's branch, which has done nothing yet.
func (f *FanOut) Start(index int) *Session {
	it := &f.items[index]
	if f.compactor != nil {
		it.session = f.compactor.start(f)
	} else {
		it.session = f.parent.newBranch(f.parent.Branch(f.seed, index), effect.BranchName(f.parent.branch, f.number, index+1))
		it.session.Start(branchName)
	}
	it.session.item = it
	it.session.parentFanOut = f
	it.work = it.session.OwnWorkLeft()
	return it.session
}

// EndItem records the end of an item's branch, and reports whether it succeeded.
func (f *FanOut) EndItem(index int, exception *machine.Uncaught) bool {
	it := &f.items[index]
	branch := it.session
	if f.compactor != nil {
		f.compactor.recordEnd(branch, exception)
	} else {
		it.facts = branch.facts
	}
	it.session = nil
	it.ended = true
	it.exception = exception
	it.work -= branch.OwnWorkLeft()
	it.fileDigest = branch.fileDigest
	switch {
	case f.stopsAt(exception):
		f.Needed = min(f.Needed, index+1)
	case it.value == nil && f.isPmap:
		it.failure = f.explainItem(index, branch)
		it.toolFailure = branch.toolFailure
	}
	return it.value != nil
}

// stopsAt reports whether an item's exception is the whole fan-out's. A swarm that hid a bad key or an outage would answer as if every item had been tried.
func (f *FanOut) stopsAt(exception *machine.Uncaught) bool {
	if exception == nil || f.isPmap || isOutage(exception.Ball) {
		return exception != nil
	}
	formal, isError := term.Match(exception.Ball, term.ErrorName, 2)
	if !isError {
		return false
	}
	details, isOfModel := term.Match(formal[0], modelErrorName, 2)
	if !isOfModel {
		return false
	}
	kind, _ := term.Text(details[0])
	return effect.IsAccountFault(kind)
}

// Join lets the fan-out's session go on, once the Needed items have ended. How far any
// others came depends on the order of results, so nothing that they did counts.
func (f *FanOut) Join() {
	s := f.parent
	s.openFanOut = nil
	s.joinedFanOut = f
	f.items = f.items[:f.Needed]
	s.Machine.Resume(func() bool {
		merge := effect.Request{Kind: effect.FileKind}
		digests := sha256.New()
		for i := range f.items {
			it := &f.items[i]
			s.AddBranchWork(it.work)
			s.addFacts(it.facts.texts...)
			if it.fileDigest != (fileDigest{}) {
				merge.Merged = append(merge.Merged, effect.BranchName(s.branch, f.number, i+1))
				digests.Write(it.fileDigest[:])
			}
		}
		if merge.Merged == nil {
			return f.resumeParent(nil)
		}
		merge.File = &effect.FileCall{Op: effect.MergeFiles, Text: hex.EncodeToString(digests.Sum(nil))}
		return s.await(merge, func(result effect.Result) bool { return f.resumeParent(result.Fault) })
	})
}

func (f *FanOut) resumeParent(fault *effect.Fault) bool {
	s := f.parent
	s.joinedFanOut = nil
	if f.compactor != nil {
		return f.compactor.resumeParent(s, f.items[0], fault)
	}
	if last := len(f.items) - 1; last >= 0 && f.stopsAt(f.items[last].exception) {
		s.Rethrow(f.items[last].exception)
	}
	if fault != nil && fault.Kind == effect.FileClash {
		panic(s.Explain(s.PermissionError("merge", "file", s.String(fault.Path)), fault.Message))
	} else if fault != nil {
		panic(s.Explain(s.ResourceError("file_size"), fault.Message))
	}
	results := make([]term.Term, len(f.items))
	for i, it := range f.items {
		// Each branch numbered its variables for itself, so these are copied once more, in order.
		switch {
		case it.exception != nil:
			results[i] = s.New(failedName, s.CopyWithAttributes(it.exception.Ball))
		case it.value == nil && f.isPmap:
			s.failBecause(it.failure)
			s.toolFailure = it.toolFailure
			return false
		case it.value == nil:
			results[i] = failedName
		case f.isPmap:
			results[i] = s.CopyWithAttributes(it.value)
		default:
			results[i] = s.New(okName, s.CopyWithAttributes(it.value))
		}
	}
	return s.Unify(f.results, s.List(results...))
}

// fileDigest is a digest of a branch's requests that may have changed its files, or zero if it made none.
// A merge's fingerprint covers it, so that a fork reuses only a merge of the same changes.
type fileDigest [sha256.Size]byte

func (d *fileDigest) add(request *effect.Request) {
	*d = sha256.Sum256(append(d[:], request.Fingerprint()...))
}
