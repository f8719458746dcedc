package main

import (
	"context"
	"net"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
)

const clusterName = "active"

// settings are those that the docs ask of a team's Temporal. The rest are the server's defaults.
var settings = dynamicconfig.StaticClient{
	dynamicconfig.MaxBufferedQueryCount.Key():  100,
	dynamicconfig.MatchingEnableFairness.Key(): true,
	// The check would leave loopback.
	dynamicconfig.EnableServerVersionCheck.Key(): false,
}

// serveTemporal listens on the port ready once all services have started. Until then, it exits if its database is away.
func serveTemporal(ctx context.Context, postgres int, ports []int, ready int) error {
	var names []string
	services := map[string]config.Service{}
	hosts := map[primitives.ServiceName]static.Hosts{}
	for i, name := range []primitives.ServiceName{primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService} {
		names = append(names, string(name))
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: ports[i], BindOnIP: loopback}}
		hosts[name] = static.SingleLocalHost(address(ports[i]))
	}
	server, err := temporal.NewServer(
		temporal.WithConfig(&config.Config{
			Global:   config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
			Services: services,
			Persistence: config.Persistence{
				DefaultStore: mainDatabase, VisibilityStore: visibilityDatabase, NumHistoryShards: 4,
				DataStores: map[string]config.DataStore{
					mainDatabase:       {SQL: database(postgres, mainDatabase)},
					visibilityDatabase: {SQL: database(postgres, visibilityDatabase)},
				},
			},
			ClusterMetadata: &cluster.Config{
				FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
				ClusterInformation: map[string]cluster.ClusterInformation{
					clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address(ports[0])},
				},
			},
			DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		}),
		temporal.ForServices(names),
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error"}))),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithDynamicConfigClient(settings),
	)
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address(ready))
	if err != nil {
		return err
	}
	defer listener.Close()
	<-ctx.Done()
	return server.Stop()
}
