package cluster

import (
	"bytes"
	"net"
	"sync/atomic"
	"time"
)

// Link passes TCP connections on to a server, and can delay their data or hold it back.
type Link struct {
	listener net.Listener
	server   string
	delay    atomic.Int64
	cutUntil atomic.Pointer[time.Time]
}

func startLink(server string) (*Link, error) {
	listener, err := net.Listen("tcp", address(0))
	if err != nil {
		return nil, err
	}
	l := &Link{listener: listener, server: server}
	go l.accept()
	return l, nil
}

// Slow delays the data in each direction until mend is called.
func (l *Link) Slow(delay time.Duration) (mend func()) {
	l.delay.Store(int64(delay))
	return func() { l.delay.Store(0) }
}

// Cut lets no data through for so long. The connections stay open, and the data arrives afterwards.
func (l *Link) Cut(length time.Duration) { l.cutUntil.Store(new(time.Now().Add(length))) }

// arrival returns when data that is sent now gets through.
func (l *Link) arrival() time.Time {
	delayed := time.Now().Add(time.Duration(l.delay.Load()))
	cutUntil := l.cutUntil.Load()
	if cutUntil != nil && cutUntil.After(delayed) {
		return *cutUntil
	}
	return delayed
}

func (l *Link) address() string { return l.listener.Addr().String() }

// close takes no more connections. Those that are open end with the server.
func (l *Link) close() { _ = l.listener.Close() }

func (l *Link) accept() {
	for {
		client, err := l.listener.Accept()
		if err != nil {
			return
		}
		go l.connect(client)
	}
}

func (l *Link) connect(client net.Conn) {
	server, err := net.Dial("tcp", l.server)
	if err != nil {
		_ = client.Close()
		return
	}
	go l.forward(client, server)
	l.forward(server, client)
}

// packet is data on its way, and when it is to arrive.
type packet struct {
	data []byte
	due  time.Time
}

// forward reads on while earlier data waits, so that delays do not add up. It closes the receiver once the sender has ended.
func (l *Link) forward(sender, receiver net.Conn) {
	const packetsUnderWay = 4096
	packets := make(chan packet, packetsUnderWay)
	go l.read(sender, packets)
	defer receiver.Close()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		// If the receiver has gone, the other direction closes the sender.
		_, _ = receiver.Write(p.data)
	}
}

func (l *Link) read(sender net.Conn, packets chan<- packet) {
	defer close(packets)
	buffer := make([]byte, 64<<10)
	for {
		length, err := sender.Read(buffer)
		if length > 0 {
			packets <- packet{data: bytes.Clone(buffer[:length]), due: l.arrival()}
		}
		if err != nil {
			return
		}
	}
}
