package factory

import (
	"context"
	"time"

	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

// wipeWait is how long a deletion waits to see the local stack's files wiped.
const wipeWait = 20 * time.Second

// DeleteAndWipe deletes the run, batch or schedule of this id, and waits until the local stack's files hold no more of it.
func (f *Factory) DeleteAndWipe(ctx context.Context, id string, remove func(context.Context) error) error {
	s, err := f.Settings()
	if err != nil {
		return err
	}
	if err := remove(ctx); err != nil || !s.UsesLocalStack() {
		return err
	}
	folder := stack.FolderIn(s.Home)
	if info, running := folder.Running(); running && !info.Wipes {
		if err := folder.NoteDeletion(stack.Deletion{ID: id, Time: time.Now()}); err != nil {
			return err
		}
		info, err = f.Stack.Refresh(ctx, s, Requirements{})
		if err != nil || !info.Wipes {
			f.Note("the local stack is an earlier build, and wipes its files of what was deleted once it is restarted.")
			return nil //nolint:nilerr // The deletion is done.
		}
	}
	for began := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if _, pending := folder.LastDeletion(); !pending {
			return nil
		}
		if time.Since(began) > wipeWait {
			f.Screen.Line(terminal.Plain, "The local stack goes on wiping its files of what was deleted; 'dcctl status' shows that until it is done.")
			return nil
		}
	}
	return ctx.Err()
}
