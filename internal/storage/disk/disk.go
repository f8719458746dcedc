// Package disk tells whether a file system has free space.
package disk

import "syscall"

// HasRoom reports whether the folder's file system has so many bytes free. If that cannot be told, it has.
func HasRoom(folder string, bytes int64) bool {
	var stat syscall.Statfs_t
	// A file system that does not know its size has no blocks.
	if syscall.Statfs(folder, &stat) != nil || stat.Blocks == 0 {
		return true
	}
	return stat.Bavail*uint64(stat.Bsize) >= uint64(bytes)
}
