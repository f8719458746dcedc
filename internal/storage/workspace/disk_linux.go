package workspace

import (
	"os"
	"syscall"
)

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }

// bootID changes when the machine restarts. It is "" where the system does not tell.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
}
