package terminal

import "golang.org/x/sys/unix"

const (
	getMode         = unix.TCGETS
	setModeAndFlush = unix.TCSETSF
	noKey           = 0
)
