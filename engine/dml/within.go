package dml

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/term"
)

// taskMark tells the host which task a request is made within. Backtracking and errors undo it.
type taskMark struct {
	term.Handle
	task  effect.Task
	outer term.Term
}

func (s *Session) innermostTask() *effect.Task {
	if mark, ok := term.Deref(s.within).(*taskMark); ok {
		return &mark.task
	}
	return nil
}

func (s *Session) enterTask(t *task) {
	s.tasks++
	t.mark = &taskMark{
		Handle: term.Handle{Kind: "task"}, outer: term.Deref(s.within),
		task: effect.Task{ID: fmt.Sprint("task-", s.branch, "-", s.tasks), Goal: t.goal, Branch: s.branch},
	}
	if t.site != nil {
		t.mark.task.Place = t.site.Place()
	}
	if outer := s.innermostTask(); outer != nil {
		t.mark.task.Outer = outer.ID
	}
	s.Assign(&s.within, t.mark)
}

func (s *Session) leaveTask(t *task) {
	if t.mark != nil {
		s.Assign(&s.within, t.mark.outer)
	}
}
