//go:build linux && (amd64 || arm64)

// Package seccomp makes filters that refuse some system calls and allow the rest.
package seccomp

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Refusal fails a call with Errno, if all of its conditions hold.
type Refusal struct {
	Call  uint32
	Errno unix.Errno
	When  []Condition
}

// Refuse returns a Refusal.
func Refuse(call uint32, errno unix.Errno, when ...Condition) Refusal {
	return Refusal{Call: call, Errno: errno, When: when}
}

// Condition tests the low 32 bits of an argument, which are all that the kernel reads of an int.
type Condition struct {
	argument    int
	mask, value uint32
}

// IsNot holds if the argument at an index has another value.
func IsNot(argument int, value uint32) Condition { return MaskedIsNot(argument, ^uint32(0), value) }

// MaskedIsNot is IsNot for the bits in a mask.
func MaskedIsNot(argument int, mask, value uint32) Condition {
	return Condition{argument: argument, mask: mask, value: value}
}

// HasAny holds if the argument at an index has one of these bits.
func HasAny(argument int, bits uint32) Condition { return MaskedIsNot(argument, bits, 0) }

// Where the kernel's struct seccomp_data has its fields.
const (
	callOffset         = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// Filter is a list of refusals, of which the first that applies decides.
type Filter []Refusal

// Program returns the filter in the kernel's format.
func (f Filter) Program() ([]byte, error) {
	const firstX32Call = 0x40000000
	native := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	// The kernel's 32-bit interfaces number the calls differently, so they would pass every refusal.
	program := []bpf.Instruction{
		load(architectureOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: native, SkipTrue: 1}, fail(unix.ENOSYS),
		load(callOffset), bpf.JumpIf{Cond: bpf.JumpLessThan, Val: firstX32Call, SkipTrue: 1}, fail(unix.ENOSYS),
	}
	for _, refusal := range f {
		program = append(program, refusal.instructions()...)
	}
	raw, err := bpf.Assemble(append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}))
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
}

// instructions are made from the last backwards, since each test that fails skips the rest.
func (r Refusal) instructions() []bpf.Instruction {
	rest := []bpf.Instruction{fail(r.Errno)}
	for _, c := range r.When {
		rest = append([]bpf.Instruction{
			load(argumentsOffset + 8*uint32(c.argument)), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask},
			bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: c.value, SkipFalse: uint8(len(rest))},
		}, rest...)
	}
	return append([]bpf.Instruction{load(callOffset), bpf.JumpIf{Cond: bpf.JumpEqual, Val: r.Call, SkipFalse: uint8(len(rest))}}, rest...)
}

func load(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }

func fail(errno unix.Errno) bpf.Instruction {
	return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// Apply filters the calling thread, which must have no_new_privs, and all that it starts.
func (f Filter) Apply() error {
	program, err := f.Program()
	if err != nil {
		return err
	}
	header := unix.SockFprog{Len: uint16(len(program) / unix.SizeofSockFilter), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&header))); errno != 0 {
		return fmt.Errorf("filtering system calls: %w", errno)
	}
	return nil
}
