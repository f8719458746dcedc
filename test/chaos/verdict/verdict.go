package verdict

import "fmt"

// Check names a guarantee.
type Check string

// The checks.
const (
	Answers   Check = "each run gives its fault-free answer"
	Steps     Check = "no recorded step runs again"
	Repeats   Check = "no call is repeated without an allowed cause"
	Approvals Check = "no command runs unapproved"
	Events    Check = "each watcher sees each event once and in order"
	Exits     Check = "no process exits unasked"
)

// Checks are all of them.
var Checks = []Check{Answers, Steps, Repeats, Approvals, Events, Exits}

// Verdict has the violations of each guarantee. It is empty if all held.
type Verdict map[Check][]string

func (v Verdict) addViolation(check Check, format string, args ...any) {
	v[check] = append(v[check], fmt.Sprintf(format, args...))
}

// Judge applies every check.
func Judge(e Evidence) Verdict {
	v := Verdict{}
	for _, run := range e.Runs {
		v.checkAnswer(run)
		v.checkWatchers(run)
	}
	v.checkSteps(e)
	v.checkRepeats(e)
	v.checkApprovals(e)
	for _, exit := range e.Exits {
		v.addViolation(Exits, "%s ended at %s with %s", exit.Process, clock(exit.At), exit.Status)
	}
	return v
}

// JudgeRun applies the checks that need only the run.
func JudgeRun(run Run) Verdict {
	v := Verdict{}
	v.checkAnswer(run)
	v.checkWatchers(run)
	return v
}

func (v Verdict) checkAnswer(run Run) {
	switch {
	case run.Lost != "":
		v.addViolation(Answers, "%s is lost: %s", run.ID, run.Lost)
	case run.Error != "":
		v.addViolation(Answers, "%s failed: %s", run.ID, run.Error)
	case run.Answer != run.Want.Answer:
		v.addViolation(Answers, "%s answered %.200q, not %.200q", run.ID, run.Answer, run.Want.Answer)
	}
}
