package stack

import (
	"fmt"
	"syscall"
)

// leastRoom is the free space below which a disk counts as full. It lets what is under way be recorded.
const leastRoom = 32 << 20

// CheckRoom returns an error if the folder's disk is full.
func (f Folder) CheckRoom() error {
	var disk syscall.Statfs_t
	// A file system that does not know its size has no blocks.
	if syscall.Statfs(string(f), &disk) != nil || disk.Blocks == 0 || disk.Bavail*uint64(disk.Bsize) >= leastRoom {
		return nil
	}
	return fmt.Errorf("the disk of %s is full; open runs wait, and go on once it has %d MiB free", f, leastRoom>>20)
}
