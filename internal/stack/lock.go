package stack

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/durableclause/durableclause/internal/stack/settings"
)

// The stack holds two locks, which the system frees however it dies: one from its
// start, so that no second one opens the database, and one from when it is ready.
const (
	ownerLock = "owner.lock"
	readyLock = "ready.lock"
	infoFile  = "stack.json"

	pollEvery = 10 * time.Millisecond
	// probeTime is how long a lock may seem taken only because others are looking at it.
	probeTime = 250 * time.Millisecond
)

// ErrOwned is the error of a stack that finds another in its folder.
var ErrOwned = errors.New("the local stack is already running")

// Ownership is a process's hold on a data folder.
type Ownership struct {
	folder       Folder
	owner, ready *flock.Flock
}

// Own makes this process the folder's stack.
func (f Folder) Own(ctx context.Context) (*Ownership, error) {
	if err := f.Create(); err != nil {
		return nil, err
	}
	o := &Ownership{folder: f, owner: flock.New(f.file(ownerLock)), ready: flock.New(f.file(readyLock))}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	_, err := o.owner.TryLockContext(ctx, pollEvery/2)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrOwned
	}
	return o, err
}

// LastAddresses returns where the folder's stack listened before, so that it can again.
func (o *Ownership) LastAddresses() Addresses {
	info, _ := readJSON[Info](o.folder.file(infoFile)) // Without it, any ports will do.
	return info.Addresses
}

// Announce tells other processes that the stack is ready.
func (o *Ownership) Announce(addresses Addresses, s settings.Settings, host Host) error {
	// The stack that left it may have had the same process id.
	if err := os.RemoveAll(o.folder.file(stoppingFile)); err != nil {
		return err
	}
	if err := writeJSON(o.folder.file(infoFile), describeSelf(addresses, s, host)); err != nil {
		return err
	}
	return o.ready.Lock()
}

// Withdraw tells other processes that the stack is stopping.
func (o *Ownership) Withdraw() { _ = o.ready.Unlock() }

// Release lets another stack have the folder.
func (o *Ownership) Release() { _ = o.owner.Unlock() }

func (f Folder) isHeld(name string) bool {
	lock := flock.New(f.file(name))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Running returns the folder's stack, if one is ready.
func (f Folder) Running() (Info, bool) {
	if !f.isHeld(readyLock) {
		return Info{}, false
	}
	info, err := f.lastInfo()
	return info, err == nil
}

// lastInfo describes the stack that was last ready in the folder.
func (f Folder) lastInfo() (Info, error) {
	info, err := readJSON[Info](f.file(infoFile))
	info.Secret, _ = f.readSecret() // Without it, the stack refuses calls but can still be stopped.
	return info, err
}
