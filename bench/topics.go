package main

import "slices"

// A group is measured on a testbed of its own.
type group struct {
	name    string
	measure func(*testbed) []row
}

// topics are the sections of docs/performance.md, each with its table.
var topics = []struct {
	title  string
	groups []group
}{
	{"A month of research", []group{
		{"research", measureResearch},
	}},
	{"The bill", []group{
		{"caching", measureCaching},
		{"deferred", measureDeferred},
		{"waves", measureWaves},
	}},
	{"Forks and estimates", []group{
		{"fork", measureFork},
		{"estimate", measureEstimate},
	}},
	{"Beside a hand-written workflow", []group{
		{"throughput", measureThroughput},
		{"latency", measureLatency},
		{"rows", measureRows},
		{"parts", measureParts},
		{"storage", measureStorage},
		{"replay", measureReplay},
		{"watcher", measureWatcher},
	}},
	{"Beside DBOS", []group{
		{"dbos", measureDBOS},
	}},
	{"Encryption and traces", []group{
		{"overhead", measureOverhead},
	}},
	{"Commands", []group{
		{"start", measureStart},
		{"commands", measureCommands},
	}},
	{"The console", []group{
		{"grid", measureGrid},
		{"inbox", measureInbox},
		{"timeline", measureTimeline},
	}},
	{"Large jobs and crashes", []group{
		{"batch", measureBatch},
		{"kills", measureKilledBatch},
		{"crash", measureCrash},
		{"conversation", measureConversation},
		{"length", measureLength},
		{"waiting", measureWaiting},
	}},
	{"Calls under load", []group{
		{"limits", measureLimits},
		{"overload", measureOverload},
		{"heartbeats", measureHeartbeats},
	}},
	{"The engine", []group{
		{"solver", measureSolver},
		{"load", measureLoad},
		{"growth", measureGrowth},
		{"memory", measureMemory},
	}},
	{"Reading", []group{
		{"reading", measureReading},
		{"downloads", measureDownloads},
	}},
	{"Workspaces and the proxy", []group{
		{"workspace", measureWorkspace},
		{"files", measureFiles},
		{"egress", measureEgress},
	}},
}

func isGroup(name string) bool {
	for _, topic := range topics {
		if slices.ContainsFunc(topic.groups, func(g group) bool { return g.name == name }) {
			return true
		}
	}
	return false
}
