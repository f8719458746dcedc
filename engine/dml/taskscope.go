package dml

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/term"
)

// taskScope records which task a request is made in. It is a term, so backtracking and exceptions undo it.
type taskScope struct {
	term.Handle
	task  effect.Task
	outer term.Term
}

func (s *Session) innermostTask() *effect.Task {
	if scope, ok := term.Deref(s.taskScope).(*taskScope); ok {
		return &scope.task
	}
	return nil
}

func (s *Session) enterTask(t *task) {
	s.tasks++
	t.scope = &taskScope{
		Handle: term.Handle{Kind: "task"},
		outer:  term.Deref(s.taskScope),
		task:   effect.Task{ID: fmt.Sprint("task-", s.branch, "-", s.tasks), Goal: t.goal, Branch: s.branch},
	}
	if t.site != nil {
		t.scope.task.Place = t.site.Place()
	}
	if outer := s.innermostTask(); outer != nil {
		t.scope.task.Outer = outer.ID
	}
	s.Assign(&s.taskScope, t.scope)
}

func (s *Session) leaveTask(t *task) {
	if t.scope != nil {
		s.Assign(&s.taskScope, t.scope.outer)
	}
}
