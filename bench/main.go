// Command bench measures a built dcctl, and prints the table of docs/performance.md.
// It reads /proc, and needs swipl for the ratios.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

var groups = []struct {
	name    string
	measure func(*testbed) []row
}{
	{"throughput", measureThroughput},
	{"latency", measureLatency},
	{"rows", measureRows},
	{"parts", measureParts},
	{"storage", measureStorage},
	{"dbos", measureDBOS},
	{"overhead", measureOverhead},
	{"replay", measureReplay},
	{"watcher", measureWatcher},
	{"start", measureStart},
	{"batch", measureBatch},
	{"kills", measureKilledBatch},
	{"fork", measureFork},
	{"estimate", measureEstimate},
	{"caching", measureCaching},
	{"deferred", measureDeferred},
	{"waves", measureWaves},
	{"research", measureResearch},
	{"crash", measureCrash},
	{"solver", measureSolver},
	{"load", measureLoad},
	{"growth", measureGrowth},
	{"memory", measureMemory},
	{"reading", measureReading},
	{"downloads", measureDownloads},
	{"workspace", measureWorkspace},
	{"files", measureFiles},
	{"egress", measureEgress},
	{"conversation", measureConversation},
	{"length", measureLength},
	{"waiting", measureWaiting},
	{"grid", measureGrid},
	{"inbox", measureInbox},
	{"timeline", measureTimeline},
	{"commands", measureCommands},
	{"limits", measureLimits},
	{"overload", measureOverload},
	{"heartbeats", measureHeartbeats},
}

func main() {
	log.SetFlags(0)
	dcctl := flag.String("dcctl", "bin/dcctl", "the program to measure")
	flag.StringVar(&dbosProgram, "dbos", "bin/dbos-peer", "the build of bench/dbos, for the group dbos")
	profile := flag.String("cpuprofile", "", "write a profile of this process, which has the workers of the groups with a peer")
	var width batchWidth
	flag.IntVar(&width.rows, "rows", 1000, "how many rows the groups overload, heartbeats, deferred and rows have; the batches beside the peer have half of them, caching a fifth, and waves a tenth")
	flag.DurationVar(&width.callTakes, "call", 30*time.Second, "how long a model call takes in the group overload; heartbeats are counted for twice as long")
	flag.Parse()
	program, err := filepath.Abs(*dcctl)
	must(err)
	fmt.Println("| Work | Result | Target |\n|---|---|---|")
	if *profile != "" {
		file, err := os.Create(*profile)
		must(err)
		must(pprof.StartCPUProfile(file))
	}
	allMet := true
	for _, group := range groups {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), group.name) {
			continue
		}
		for _, r := range withTestbed(program, width, group.measure) {
			allMet = allMet && r.met
			if !r.met {
				r.target += " (missed)"
			}
			fmt.Println("| " + strings.Join([]string{r.what, r.result, r.target}, " | ") + " |")
		}
	}
	pprof.StopCPUProfile()
	if !allMet {
		os.Exit(1)
	}
}

// must panics, so that the testbed is still taken down.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
