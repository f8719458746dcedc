//go:build !linux

package process

import (
	"errors"
	"os/exec"
)

func putUnderSupervisor(command *exec.Cmd) { command.Err = errors.ErrUnsupported }
