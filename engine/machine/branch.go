package machine

import "github.com/durableclause/durableclause/engine/term"

// branchBytes is about the size of a new machine and what the library keeps for it.
const branchBytes = 8 << 10

// Branch returns a machine that starts from m's database and whose changes m never sees.
// m must not run until all its branches are done with. Seed and number decide the branch's random numbers.
func (m *Machine) Branch(seed uint64, number int) *Machine {
	return &Machine{
		Store:      m.Store.Branch(seed, number),
		database:   m.branchDatabase(),
		parent:     m,
		tidyAt:     minTrailToTidy,
		site:       m.site,
		alarm:      m.alarm,
		deadlines:  m.deadlinesForBranch(),
		othersWork: m.othersWork,
	}
}

// BranchWithProgram is Branch for another program, which must have been compiled before the run's first machine was made.
func (m *Machine) BranchWithProgram(program *Program, seed uint64) *Machine {
	return &Machine{
		Store:         m.Store.Branch(seed, 0),
		database:      newDatabase(program),
		parent:        m,
		hasOwnProgram: true,
		tidyAt:        minTrailToTidy,
		othersWork:    m.othersWork,
	}
}

// ChargeForBranch accounts for a branch's own making. That may end the run, so a builtin must call it.
func (m *Machine) ChargeForBranch() {
	m.Allocated(m.clauseBytes)
	m.Spend(32*term.WorkPerGas + len(m.predicates)/16)
}

// SwitchFrom gives m the run's meters from the machine that ran last. Only one machine of a run works at a time.
func (m *Machine) SwitchFrom(last *Machine) {
	m.othersWork += m.WorkLeft() - last.WorkLeft()
	m.TakeMeter(last.Store)
}

// OwnWorkLeft is WorkLeft as if no other branch had run meanwhile, so it does not depend on the order in which they did.
func (m *Machine) OwnWorkLeft() int64 { return m.WorkLeft() + m.othersWork }

// OwnGasUsed is GasUsed in the same sense.
func (m *Machine) OwnGasUsed() int64 { return m.GasUsed() - m.othersWork/term.WorkPerGas }

// AddBranchWork counts the work of m's branches, which have ended, as its own.
func (m *Machine) AddBranchWork(work int64) {
	m.othersWork -= work
	m.SetAlarm(m.alarm)
}

// Rethrow throws what a branch did not catch, with the goals that were in progress there.
func (m *Machine) Rethrow(e *Uncaught) {
	panic(&term.Thrown{Ball: newPendingException(m.CopyWithAttributes(e.Ball), e.Stack)})
}
