package main

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
)

type service struct {
	pb.UnimplementedBenchmarkServiceServer
}

func (service) UnaryCall(ctx context.Context, in *pb.SimpleRequest) (*pb.SimpleResponse, error) {
	md, _ := metadata.FromIncomingContext(ctx)
	return &pb.SimpleResponse{Username: md.Get("user")[0], Payload: &pb.Payload{Body: make([]byte, in.ResponseSize)}}, nil
}

// The job makes unary calls from several goroutines to a server on loopback.
func setup() func() int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	s := grpc.NewServer(grpc.ChainUnaryInterceptor(
		func(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			return next(ctx, in)
		}))
	pb.RegisterBenchmarkServiceServer(s, service{})
	go s.Serve(l)
	conn, err := grpc.Dial(l.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(err)
	client := pb.NewBenchmarkServiceClient(conn)
	return func() int {
		var sum atomic.Int64
		var callers sync.WaitGroup
		for caller := range 24 {
			callers.Go(func() {
				ctx := metadata.AppendToOutgoingContext(context.Background(), "user", "reader", "tenant", "north")
				for i := range 6 {
					out, err := client.UnaryCall(ctx, &pb.SimpleRequest{
						ResponseSize: int32(64 + 16*caller + i), FillUsername: true, Payload: &pb.Payload{Body: make([]byte, 200)},
						ResponseStatus: &pb.EchoStatus{Message: "fine"}})
					check(err)
					sum.Add(int64(len(out.Payload.Body) + len(out.Username)))
				}
			})
		}
		callers.Wait()
		return int(sum.Load())
	}
}
