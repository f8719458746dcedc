package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// watchEval runs a skill and reads its peak from /proc as it goes, since the peak that wait4 reports is never below this process's own.
func (r *testbed) watchEval(skill string, size int) (c cost) {
	command := exec.Command(r.program, evalArguments(skill, size)...)
	command.Dir = r.dir
	command.Env = r.env
	command.Stderr = os.Stderr
	must(command.Start())
	for peak, running := peakMB(command.Process.Pid); running; peak, running = peakMB(command.Process.Pid) {
		c.peakMB = peak
		time.Sleep(time.Millisecond)
	}
	must(command.Wait())
	c.cpu = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	return c
}

// peakMB returns the most memory that a process has had, unless it has ended.
func peakMB(pid int) (peak float64, running bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, running := strings.Cut(string(status), "VmHWM:")
	if !running {
		return 0, false
	}
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	must(err)
	return kilobytes / 1024, true
}
