package terminal

import "golang.org/x/sys/unix"

const (
	getMode         = unix.TIOCGETA
	setModeAndFlush = unix.TIOCSETAF
	noKey           = 0xff
)
