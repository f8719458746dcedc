package stack

import "net"

// KeepPort leaves a closed connection on a listener's port. For a minute Linux then gives that port to no program that asks
// for any free one, though a server that names it may listen there. Temporal takes only numbers, and listens a moment later.
func KeepPort(listener net.Listener) {
	caller, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return
	}
	defer caller.Close()
	// The side that closes first is the one that stays.
	if accepted, err := listener.Accept(); err == nil {
		_ = accepted.Close()
	}
}
