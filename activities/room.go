package activities

import "syscall"

// isDiskFull reports whether a command could have failed for lack of room in a folder.
func isDiskFull(folder string) bool {
	const leastRoom = 1 << 20
	var disk syscall.Statfs_t
	return syscall.Statfs(folder, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < leastRoom
}
