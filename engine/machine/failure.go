package machine

import "cmp"

// When a run fails, the last goal that failed is often only the last alternative that backtracking found. This file
// keeps the failure that came furthest, with its values, before backtracking undoes them.

const (
	// examinedPerGoal is how many failures of one goal are looked at between two effects. The rest of a search costs a comparison each.
	examinedPerGoal = 100
	examinedFrames  = 24
	// effectWeight is how many calls a model or tool call counts as, in deciding which clause came further.
	effectWeight = 1000
	// baseChoices is how many choices a run or branch has when a failure would end it.
	baseChoices = 2
)

// moment counts a machine's calls. It wraps around, so compare two with isBefore.
type moment uint32

func (a moment) isBefore(b moment) bool { return int32(a-b) < 0 }

// startCall returns the moment of a call made now, which no other call has.
func (m *Machine) startCall() moment {
	m.now++
	return m.now
}

// failures is what a machine knows of the goals that have failed.
type failures struct {
	// examined counts the failures that were looked at, by a hash of their goal's offset.
	examined [256]uint8
	// isOutdated says that a failure since the one that is kept was not looked at.
	isOutdated bool
	// lastSite is the goal that had started last when a goal last failed.
	lastSite *Site

	// The failure that is kept: when it was, its frames, innermost first, and its goals.
	at     moment
	frames []position
	snapshot
}

// position is a call in progress, and the program's goal that it is at, or nil.
type position struct {
	calledAt moment
	site     *Site
}

// Failure returns the goal that best explains why the machine failed, and then the goals that called it.
// It is empty if no goal of the program's own failed, and valid until the machine runs again.
func (m *Machine) Failure() []Goal {
	if m.failures.isOutdated {
		return []Goal{{Site: m.site}}
	}
	return m.failures.goals
}

// ForgetFailures starts afresh, so that no failure so far is reported.
func (m *Machine) ForgetFailures() { m.failures = failures{} }

// noteEffect is called when the machine gets the result of an effect.
func (m *Machine) noteEffect() {
	m.now += effectWeight
	clear(m.failures.examined[:])
}

// mayExamine reports whether the current goal has failed or thrown so rarely that there is time to look at it.
func (m *Machine) mayExamine() bool {
	return m.site != nil && (m.failures.examined[uint8(m.site.Offset)] < examinedPerGoal || len(m.choices) <= baseChoices)
}

func (m *Machine) countExamined() {
	count := &m.failures.examined[uint8(m.site.Offset)]
	*count = min(*count+1, examinedPerGoal)
}

// noteFailure is called when a goal has failed going forward, before anything is undone. Running out of
// alternatives only passes an earlier failure on.
func (m *Machine) noteFailure() {
	if m.mayExamine() {
		m.examineFailure()
	} else {
		m.failures.isOutdated = m.site != nil
		m.failures.lastSite = m.site
	}
}

func (m *Machine) examineFailure() {
	m.countExamined()
	kept := &m.failures
	hasMovedOn := m.site != kept.lastSite
	kept.lastSite = m.site
	// Outside the program's goals, a failure is either that of a lambda or a constraint, or part of the cleaning up after another.
	matters := hasMovedOn
	if m.isInProgramGoal() {
		matters = kept.isOutdated || m.cameFurther()
	}
	if !matters {
		return
	}
	kept.isOutdated = false
	kept.at = m.now
	kept.frames = kept.frames[:0]
	kept.reset()
	for f, site := range m.framesInProgress(examinedFrames) {
		kept.frames = append(kept.frames, position{calledAt: f.calledAt, site: site})
		if site != nil {
			kept.add(site, site.before, f.vars)
		}
	}
}

func (m *Machine) isInProgramGoal() bool {
	for _, site := range m.framesInProgress(examinedFrames) {
		if site != nil {
			return true
		}
	}
	return false
}

// cameFurther compares the current failure with the one that is kept, in the innermost call that both are in.
func (m *Machine) cameFurther() bool {
	kept := &m.failures
	isRedo := false
	for f, site := range m.framesInProgress(examinedFrames) {
		if kept.at.isBefore(f.calledAt) {
			continue
		}
		for _, earlier := range kept.frames {
			if earlier.calledAt == f.calledAt {
				return !isRedo && m.isFurtherThan(earlier, site)
			}
		}
		// This call had succeeded before the kept failure, which made it look for another solution.
		isRedo = true
	}
	return true
}

// isFurtherThan reports whether a call that is at site now has come at least as far as it was earlier.
func (m *Machine) isFurtherThan(earlier position, site *Site) bool {
	switch {
	case site == nil || earlier.site == nil:
		return true
	case site.ClauseOffset == earlier.site.ClauseOffset && site.File == earlier.site.File:
		return site.Order >= earlier.site.Order
	case earlier.site.Goal == "fail":
		// A clause that ends in fail is meant to go on to the next.
		return true
	}
	// Of two clauses, the one that made more calls came further, or else the one that got further into its text.
	return cmp.Or(
		cmp.Compare(m.now-m.failures.at, m.failures.at-earlier.calledAt),
		cmp.Compare(site.Order-site.ClauseOffset, earlier.site.Order-earlier.site.ClauseOffset),
	) >= 0
}
