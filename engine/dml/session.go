package dml

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// Settings are what a run starts from.
type Settings struct {
	// Entry is called with Args once the skill's clauses are in place.
	Entry    term.Atom
	Args     []json.RawMessage
	Params   map[string]json.RawMessage
	Gas      int64
	MaxTurns int
	Trace    bool
	// Messages are in memory when Entry is called.
	Messages []effect.Message
	// Remembered are the facts of earlier runs, and MaxFactBytes, unless zero, bounds those of this one.
	Remembered   []string
	MaxFactBytes int
	// KeepsSources keeps what the run reads even if the skill cites nothing. That changes nothing that it computes.
	KeepsSources bool
	// Rows is nil unless the run is the last step of a batch.
	Rows RowReader
	// Timeline has at least one entry.
	Timeline []StepSettings
	// Survey is nil for a compactor, and Sheet unless the run is a row of a batch.
	Survey *Survey
	Sheet  *Sheet

	// binding is set in a compactor and its branches.
	binding *Binding
}

// Session is DML's state in one branch of a run.
type Session struct {
	*machine.Machine
	unit     *loader.Unit
	settings Settings
	params   []param
	// tools are those whose files have been consulted so far.
	tools     []*loader.Tool
	consulted map[*loader.File]bool
	warnings  loader.Problems

	// Backtracking restores these: they are changed by Assign.
	memory, savedMemories term.Term
	// toolScopes lists allow(Names) and deny(Names); activeTools the names of the tools on the call chain.
	toolScopes, activeTools term.Term
	// taskScope is the *taskScope of the innermost task, or [].
	taskScope term.Term
	// directive is the site of the directive being run, or [].
	directive term.Term
	// missingCapability is what require_judgment/2 has asked for and the model lacks, or [].
	missingCapability term.Term
	// model is a *modelScope, and usedBindings lists the compactors of SessionScope that have run.
	model, usedBindings term.Term

	facts newFacts
	sharing

	// windows holds the sizes that providers have named, by model.
	windows       map[string]int64
	judgmentCache map[string]*finishResult
	// openFiles are being written, and images holds the last attachment of each path.
	openFiles []openStream
	images    map[string]effect.Image

	// reading may be nil. savedPages has the addresses of the branch's files that hold a page, and quotes those of the value being checked.
	reading    *Reading
	savedPages map[string][]string
	quotes     quoteCheck

	// branch is its name. Unless it is the main line, it works on an item of parentFanOut, inside depth fan-outs.
	branch       string
	parentFanOut *FanOut
	item         *item
	depth        int
	fileDigest   fileDigest
	// openFanOut is the one whose items it waits for, and joinedFanOut one whose files are being merged.
	openFanOut, joinedFanOut *FanOut
	// fanOuts, tasks and requests count those that it has made.
	fanOuts, tasks, requests int

	timeline *timeline
	// hasRevisedReply says that the branch's last reply was of revision 1 or later.
	hasRevisedReply bool
	// failedTasks is shared by the run's branches.
	failedTasks *[]FailedTask
	*outbox
	request  *effect.Request
	onResult func(effect.Result) bool
	answer   *string

	// reasons says why each goal that calls a model or a tool failed, when it last did.
	reasons map[*machine.Site]string
	// toolFailure is what a model is told if the body of the tool that it has called fails.
	toolFailure string
}

var (
	sessions = &machine.Local[*Session]{New: newSession}
	mainName = term.Intern("$main")
)

// Attach makes a new machine run a skill.
func Attach(m *machine.Machine, unit *loader.Unit, settings Settings) *Session {
	s := &Session{
		Machine:           m,
		unit:              unit,
		settings:          settings,
		consulted:         map[*loader.File]bool{},
		memory:            &memory{},
		savedMemories:     term.Nil,
		toolScopes:        term.Nil,
		activeTools:       term.Nil,
		directive:         term.Nil,
		taskScope:         term.Nil,
		missingCapability: term.Nil,
		judgmentCache:     map[string]*finishResult{},
		images:            map[string]effect.Image{},
		outbox:            &outbox{},
		reading:           newReading(unit, settings),
		model:             &modelScope{},
		usedBindings:      term.Nil,
		windows:           map[string]int64{},
		timeline:          &timeline{remaining: settings.Timeline},
		failedTasks:       &[]FailedTask{},
	}
	s.sharing = newSharing(settings)
	s.install(unit.Syntax)
	m.Start(mainName)
	return s
}

// newBranch returns a session that starts with s's memory, tools and scopes.
func (s *Session) newBranch(m *machine.Machine, name string) *Session {
	b := &Session{
		Machine:           m,
		unit:              s.unit,
		settings:          s.settings,
		tools:             slices.Clip(s.tools),
		consulted:         maps.Clone(s.consulted),
		memory:            term.Deref(s.memory),
		savedMemories:     term.Deref(s.savedMemories),
		toolScopes:        term.Deref(s.toolScopes),
		activeTools:       term.Deref(s.activeTools),
		directive:         term.Deref(s.directive),
		missingCapability: term.Deref(s.missingCapability),
		judgmentCache:     map[string]*finishResult{},
		images:            maps.Clone(s.images),
		outbox:            s.outbox,
		reading:           s.reading,
		savedPages:        maps.Clone(s.savedPages),
		branch:            name,
		depth:             s.depth + 1,
		model:             term.Deref(s.model),
		usedBindings:      term.Nil,
		windows:           maps.Clone(s.windows),
		timeline:          s.timeline,
		failedTasks:       s.failedTasks,
		taskScope:         term.Deref(s.taskScope),
		sharing:           s.sharing,
	}
	b.install(library.Env.Of(s.Machine).Syntax)
	return b
}

func (s *Session) install(options syntax.Options) {
	sessions.Set(s.Machine, s)
	library.Env.Set(s.Machine, &library.Environment{Syntax: options, Modules: s.unit.Modules, ModuleOps: s.unit.ModuleOps, Print: s.print})
	if s.settings.Trace {
		s.startTrace()
	}
}

// Count implements term.Holder.
func (s *Session) Count(c *term.Census) {
	c.Add(s.memory, s.savedMemories, s.toolScopes, s.activeTools, s.model, s.usedBindings)
	c.AddBytes(len(s.judgmentCache) * messageBytes)
	c.AddBytes(s.facts.heldBytes())
	if s.branch == "" {
		c.AddBytes(s.reading.heldBytes())
	}
	for _, open := range s.openFiles {
		c.Add(open.stream)
	}
	for _, p := range s.params {
		c.Add(p.value)
	}
	if fan := cmp.Or(s.openFanOut, s.joinedFanOut); fan != nil {
		c.AddHolder(fan)
	}
}

// Name returns the name of the session's branch.
func (s *Session) Name() string { return s.branch }

// FanOut returns the one that the suspended session waits for, or nil.
func (s *Session) FanOut() *FanOut { return s.openFanOut }

// Request returns the effect that the suspended session waits for, or nil.
func (s *Session) Request() *effect.Request { return s.request }

// Answer returns the text given to answer/1, or nil.
func (s *Session) Answer() *string { return s.answer }

// Resume gives the session the result of its Request.
func (s *Session) Resume(result effect.Result) {
	request := s.request
	onResult := s.onResult
	s.request = nil
	s.onResult = nil
	s.pendingEvents = 0
	s.pendingBytes = 0
	s.Machine.Resume(func() bool {
		s.noteReading(request, result)
		s.noteFixedFile(request, result)
		return onResult(result)
	})
}

// effectGas is what a request costs, so that gas bounds a loop of them too.
const effectGas = 100

// await suspends the session on a request. The builtin's result is that of onResult.
func (s *Session) await(request effect.Request, onResult func(effect.Result) bool) bool {
	if term.Deref(s.directive) != term.Nil {
		panic(&term.LimitError{
			Resource: "effects",
			Message:  "a directive cannot call a model, a tool or the clock, nor use a file; move this into agent_main",
		})
	}
	s.Spend(effectGas * term.WorkPerGas)
	if site := s.Site(); site != nil {
		request.Place = site.Place()
	}
	request.MayVary = s.HasWrittenVariable && !s.Version.Has(version.VariableNumbers)
	request.Branch = s.branch
	request.Index = s.requests
	request.Task = s.innermostTask()
	s.requests++
	if s.parentFanOut != nil && request.MayChangeFiles() {
		s.fileDigest.add(&request)
	}
	s.request = &request
	s.onResult = onResult
	s.FlushPrinted()
	return s.Suspend()
}
