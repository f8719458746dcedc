package main

import (
	"net"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"
)

// countingProxy passes gRPC calls on to Temporal, and counts the heartbeats of activities among them.
type countingProxy struct {
	address    string
	heartbeats atomic.Int64
	server     *grpc.Server
	temporal   *grpc.ClientConn
}

func startCountingProxy(temporal string) *countingProxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	p := &countingProxy{address: listener.Addr().String()}
	// The SDK's own limit.
	const largestMessage = 128 << 20
	p.temporal, err = grpc.NewClient(temporal,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage)))
	must(err)
	p.server = grpc.NewServer(grpc.UnknownServiceHandler(p.forward), grpc.MaxRecvMsgSize(largestMessage))
	go func() { _ = p.server.Serve(listener) }() // It ends only when stopped.
	return p
}

// forward serves any call with one request and one reply, as all of Temporal's are. An empty message keeps the fields that it does not know.
func (p *countingProxy) forward(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	if strings.Contains(method, "/RecordActivityTaskHeartbeat") {
		p.heartbeats.Add(1)
	}
	var request, reply emptypb.Empty
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	headers, _ := metadata.FromIncomingContext(stream.Context())
	if err := p.temporal.Invoke(metadata.NewOutgoingContext(stream.Context(), headers), method, &request, &reply); err != nil {
		return err
	}
	return stream.SendMsg(&reply)
}

func (p *countingProxy) close() {
	p.server.Stop()
	_ = p.temporal.Close()
}
