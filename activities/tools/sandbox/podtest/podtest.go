//go:build linux && (amd64 || arm64)

// Package podtest runs a program under the conditions of a Kubernetes container, with bubblewrap as the runtime.
// The network is the host's.
package podtest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/durableclause/durableclause/activities/tools/sandbox/seccomp"
)

// Programs is the folder for a container's own programs, and is on its PATH.
const Programs = "/usr/local/bin"

// Mount puts a host file or folder at a path in the container.
type Mount struct {
	Source, At string
	Writable   bool
}

// Container has the host's /usr and /etc as its image. Its root is read-only, and it has no capabilities and can gain none.
type Container struct {
	User   int
	Argv   []string
	Env    []string
	Mounts []Mount
	// UserNamespaces lifts the seccomp profile and leaves /proc unmasked.
	UserNamespaces bool
	// Refused is added to the seccomp profile.
	Refused seccomp.Filter
}

// runtimeDefault has the refusals of a runtime's default profile that bear on a sandbox.
func runtimeDefault() seccomp.Filter {
	const namespaces = unix.CLONE_NEWNS | unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
	filter := seccomp.Filter{seccomp.Refuse(unix.SYS_CLONE, unix.EPERM, seccomp.HasAny(0, namespaces)), seccomp.Refuse(unix.SYS_CLONE3, unix.ENOSYS)}
	for _, call := range []uint32{
		unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT,
		unix.SYS_FSOPEN, unix.SYS_FSMOUNT, unix.SYS_MOVE_MOUNT, unix.SYS_OPEN_TREE, unix.SYS_MOUNT_SETATTR,
	} {
		filter = append(filter, seccomp.Refuse(call, unix.EPERM))
	}
	return filter
}

// NeedsLandlock skips a test on a kernel where a restricted pod has no sandbox, unless CI is set.
func NeedsLandlock(t testing.TB) {
	if version, err := ll.LandlockGetABIVersion(); version < 6 && os.Getenv("CI") == "" {
		t.Skipf("this test needs the Landlock of Linux 6.12, and the kernel has version %d (%v)", version, err)
	}
}

// Process is a container's first process, yet to be started. It is killed when the test ends.
type Process struct {
	*exec.Cmd
	t    testing.TB
	info *os.File
}

// Command skips the test if there is no bubblewrap, or fails it if CI is set.
func (c Container) Command(t testing.TB) Process {
	t.Helper()
	if output, err := exec.Command("bwrap", "--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true").CombinedOutput(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("this test needs bubblewrap: %v %s", err, output)
		}
		t.Skipf("this test needs bubblewrap: %v %s", err, output)
	}
	user := strconv.Itoa(c.User)
	options := []string{
		"--unshare-user", "--unshare-ipc", "--uid", user, "--gid", user, "--cap-drop", "ALL", "--die-with-parent", "--info-fd", "3",
		"--dev", "/dev", "--ro-bind", "/usr", "/usr", "--ro-bind", "/etc", "/etc", "--tmpfs", Programs,
	}
	for _, folder := range []string{"/bin", "/sbin", "/lib", "/lib64"} {
		options = append(options, "--ro-bind-try", folder, folder)
	}
	refused := c.Refused
	if c.UserNamespaces {
		// bubblewrap masks parts of any /proc that it mounts.
		options = append(options, "--bind", "/proc", "/proc")
	} else {
		options = append(options, "--unshare-pid", "--as-pid-1", "--proc", "/proc", "--ro-bind", os.DevNull, "/proc/interrupts")
		refused = slices.Concat(refused, runtimeDefault())
	}
	for _, m := range c.Mounts {
		options = append(options, map[bool]string{true: "--bind", false: "--ro-bind"}[m.Writable], m.Source, m.At)
	}
	options = append(options, "--remount-ro", Programs, "--remount-ro", "/", "--chdir", "/", "--seccomp", "4")
	for _, variable := range append([]string{"PATH=" + Programs + ":/usr/bin:/bin"}, c.Env...) {
		name, value, _ := strings.Cut(variable, "=")
		options = append(options, "--setenv", name, value)
	}
	program, err := refused.Program()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "bwrap", slices.Concat(options, []string{"--"}, c.Argv)...)
	info := fileOf(t, nil)
	command.Env = []string{}
	command.ExtraFiles = []*os.File{info, fileOf(t, program)}
	return Process{Cmd: command, t: t, info: info}
}

func fileOf(t testing.TB, content []byte) *os.File {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// Terminate sends SIGTERM to the first process of a container that is running, as a kubelet does.
func (p Process) Terminate() {
	p.t.Helper()
	var first struct {
		Pid int `json:"child-pid"`
	}
	info, err := os.ReadFile(p.info.Name())
	if err == nil {
		err = json.Unmarshal(info, &first)
	}
	if err != nil || first.Pid <= 0 {
		p.t.Fatalf("the container has not started: %q, %v", info, err)
	}
	if err := syscall.Kill(first.Pid, syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
}
