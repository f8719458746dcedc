package cluster

import (
	"io"
	"net"
	"testing"
	"time"
)

func TestALinkDelaysDataAndLosesNone(t *testing.T) {
	const least = 200 * time.Millisecond
	for name, disrupt := range map[string]func(*Link){
		"slow in each direction": func(l *Link) { l.Slow(least / 2) },
		"cut":                    func(l *Link) { l.Cut(least) },
	} {
		t.Run(name, func(t *testing.T) {
			const message = "there and back"
			link := linkToEcho(t, len(message))
			disrupted := time.Now()
			disrupt(link)
			client, err := net.Dial("tcp", link.address())
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			if _, err := io.WriteString(client, message); err != nil {
				t.Fatal(err)
			}
			echo, err := io.ReadAll(client)
			took := time.Since(disrupted)
			if err != nil || string(echo) != message || took < least {
				t.Errorf("got %q and %v after %s, want the message after at least %s", echo, err, took, least)
			}
		})
	}
}

// linkToEcho leads to a server that sends so many bytes back, and hangs up.
func linkToEcho(t *testing.T, length int) *Link {
	server, err := net.Listen("tcp", address(0))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		conn, err := server.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.CopyN(conn, conn, int64(length)) // The client checks what comes back.
	}()
	link, err := startLink(server.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(link.close)
	return link
}
