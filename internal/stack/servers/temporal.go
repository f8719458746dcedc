package servers

import (
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/primitives"
	schema "go.temporal.io/server/schema/sqlite"
	"go.temporal.io/server/temporal"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/stack"
)

const (
	clusterName = "active"
	// retention stands for "until deleted", which Temporal has no setting for.
	retention = 100 * 365 * 24 * time.Hour
)

var tuning = dynamicconfig.StaticClient{
	dynamicconfig.EnableServerVersionCheck.Key(): false,
	// The default of 20 adds 50 ms to every step.
	dynamicconfig.TransferProcessorMaxPollRPS.Key(): 1000,
	// At the default of 20, due timers can pile up in a long batch, and each makes the next poll slower.
	dynamicconfig.TimerProcessorMaxPollRPS.Key(): 1000,
	// No timer fires sooner than this after another has. The default of a second allows for the clocks of several hosts.
	dynamicconfig.TimerProcessorMaxTimeShift.Key(): 50 * time.Millisecond,
	// A run that has just ended cannot be deleted before this has passed.
	dynamicconfig.TransferProcessorUpdateAckInterval.Key():           time.Second,
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():           1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key():          1,
	dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 1000,
	// Finished tasks stay in memory until this has passed, and SQLite reads every finished timer to find the next one.
	dynamicconfig.TimerProcessorUpdateAckInterval.Key():      time.Second,
	dynamicconfig.VisibilityProcessorUpdateAckInterval.Key(): time.Second,
	// This cache serves replication to other clusters, and there are none.
	dynamicconfig.XDCCacheMaxSizeBytes.Key(): 64 << 10,
	// These workers serve replication too, and by default are 640 goroutines.
	dynamicconfig.ReplicationProcessorSchedulerWorkerCount.Key():            1,
	dynamicconfig.ReplicationLowPriorityProcessorSchedulerWorkerCount.Key(): 1,
	// All share one connection to SQLite. The default of 512 each only adds stacks, which every collection shrinks and the next task grows again.
	dynamicconfig.TransferProcessorSchedulerWorkerCount.Key():   64,
	dynamicconfig.TimerProcessorSchedulerWorkerCount.Key():      64,
	dynamicconfig.VisibilityProcessorSchedulerWorkerCount.Key(): 64,
	// The default keeps 128,000 workflows, ended ones too, at about 60 KB each.
	dynamicconfig.HistoryCacheHostLevelMaxSize.Key(): 1200,
	// By default only one query may wait for a busy run, and the others starve.
	dynamicconfig.MaxBufferedQueryCount.Key(): 100,
	// Batches share a queue evenly, whichever came first.
	dynamicconfig.MatchingEnableFairness.Key(): true,
	// By default a task that has failed for an hour, as on a full disk, is put aside, and its run never goes on.
	dynamicconfig.HistoryTaskDLQEnabled.Key(): false,
	// By default each of the services that a history passes through decodes it and encodes it again.
	dynamicconfig.SendRawHistoryBetweenInternalServices.Key(): true,
	dynamicconfig.SendRawHistoryBytesToMatchingService.Key():  true,
}

func startTemporal(folder stack.Folder, p ports, secret stack.Secret, interceptors ...grpc.UnaryServerInterceptor) (stop func(), err error) {
	if err := createDatabase(folder.Database()); err != nil {
		return nil, err
	}
	inner, err := newInnerTLS()
	if err != nil {
		return nil, err
	}
	services := map[string]config.Service{}
	hosts := map[primitives.ServiceName]static.Hosts{}
	for name, port := range map[primitives.ServiceName]int{
		primitives.FrontendService: p.frontend, primitives.HistoryService: p.history,
		primitives.MatchingService: p.matching, primitives.WorkerService: p.worker,
		primitives.InternalFrontendService: p.internalFrontend,
	} {
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: loopback}}
		hosts[name] = static.SingleLocalHost(address(port))
	}
	database := serverDatabase(folder.Database())
	// A program that builds with a later Temporal is only slower.
	if err := keepStatementsCompiled(database); err != nil && !errors.Is(err, errUnknownPlugin) {
		return nil, err
	}
	commits := commitLogOf(folder.Database())

	server, err := temporal.NewServer(
		temporal.WithConfig(&config.Config{
			Global:   config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
			Services: services,
			Persistence: config.Persistence{
				DefaultStore: sqlite.PluginName, VisibilityStore: sqlite.PluginName, NumHistoryShards: 1,
				DataStores: map[string]config.DataStore{sqlite.PluginName: {SQL: database}},
			},
			ClusterMetadata: &cluster.Config{
				FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
				ClusterInformation: map[string]cluster.ClusterInformation{
					clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address(p.frontend)},
				},
			},
			DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		}),
		temporal.ForServices(slices.Sorted(maps.Keys(services))),
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error"}))),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithDynamicConfigClient(tuning),
		temporal.WithChainedFrontendGrpcInterceptors(append(interceptors, awaitRoom(folder), commits.syncBeforeReplying)...),
		temporal.WithTLSConfigFactory(inner),
		temporal.WithAuthorizer(secretHolders{secret}),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return secretHolders{secret} }),
	)
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	syncNames(string(folder))
	stopSyncing := commits.keepSynced()
	return func() {
		_ = server.Stop()
		stopSyncing()
	}, nil
}

// serverDatabase returns the settings of the running server.
func serverDatabase(path string) *config.SQL {
	database := sqliteConfig(path)
	database.ConnectAttributes["journal_mode"] = "wal"
	database.ConnectAttributes["synchronous"] = "normal"
	return database
}

func sqliteConfig(path string) *config.SQL {
	// The plugin puts the name in a file: URL as it is.
	escaped := (&url.URL{Path: path}).EscapedPath()
	return &config.SQL{PluginName: sqlite.PluginName, DatabaseName: escaped, ConnectAttributes: map[string]string{"mode": "rwc"}}
}

// createDatabase works under another name, since Temporal cannot start from a file with half a schema.
func createDatabase(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	unfinished := path + ".new"
	if err := os.RemoveAll(unfinished); err != nil {
		return err
	}
	database := sqliteConfig(unfinished)
	// One sync at the end does for a file that counts only once it is renamed.
	database.ConnectAttributes["journal_mode"] = "memory"
	database.ConnectAttributes["synchronous"] = "off"
	attributes := map[string]enums.IndexedValueType{}
	for _, key := range api.Attributes {
		attributes[key.GetName()] = key.GetValueType()
	}
	namespace, err := schema.NewNamespaceConfig(clusterName, client.DefaultNamespace, false, attributes)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	if err := schema.SetupSchema(database); err != nil {
		return err
	}
	if err := schema.CreateNamespaces(database, namespace); err != nil {
		return err
	}
	if err := syncPath(unfinished); err != nil {
		return err
	}
	return os.Rename(unfinished, path)
}
