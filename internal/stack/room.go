package stack

import (
	"fmt"

	"github.com/durableclause/durableclause/internal/storage/disk"
)

// leastRoom is the free space below which a disk counts as full. It lets what is under way be recorded.
const leastRoom = 32 << 20

// CheckRoom returns an error if the folder's disk is full.
func (f Folder) CheckRoom() error {
	if disk.HasRoom(string(f), leastRoom) {
		return nil
	}
	return fmt.Errorf("the disk of %s is full; open runs wait, and go on once it has %d MiB free", f, leastRoom>>20)
}

// CheckRoomFor returns an error if so many more bytes would make the folder's disk full.
func (f Folder) CheckRoomFor(bytes int64) error {
	if disk.HasRoom(string(f), leastRoom+bytes) {
		return nil
	}
	return fmt.Errorf("the disk of %s needs %d MiB free for that", f, (leastRoom+bytes)>>20+1)
}
