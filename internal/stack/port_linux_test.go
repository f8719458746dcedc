package stack

import (
	"net"
	"testing"
)

func TestAKeptPortGoesOnlyToAServerThatNamesIt(t *testing.T) {
	listen := func(address string, use func(net.Listener)) string {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		use(listener)
		return listener.Addr().String()
	}
	leave := func(net.Listener) {}
	kept := map[string]bool{}
	for range 100 {
		kept[listen("127.0.0.1:0", KeepPort)] = true
	}
	// Were they free, about ten of these would get one.
	for range 1000 {
		if address := listen("127.0.0.1:0", leave); kept[address] {
			t.Fatal("the kernel gave out", address)
		}
	}
	for address := range kept {
		listen(address, leave)
	}
}
