// Command bench measures a built dcctl, and prints the tables of docs/performance.md.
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
	"time"
)

func main() {
	log.SetFlags(0)
	dcctl := flag.String("dcctl", "bin/dcctl", "the program to measure")
	flag.StringVar(&dbosProgram, "dbos", "bin/dbos-peer", "the build of bench/dbos, for the group dbos")
	profile := flag.String("cpuprofile", "", "write a profile of this process, which has the workers of the groups with a peer")
	var width batchWidth
	flag.IntVar(&width.rows, "rows", 1000, "how many rows the groups overload, heartbeats, deferred and rows have; the batches beside the peer have half of them, caching a fifth, and waves a tenth")
	flag.DurationVar(&width.callTakes, "call", 30*time.Second, "how long a model call takes in the group overload; heartbeats are counted for twice as long")
	flag.Parse()
	for _, name := range flag.Args() {
		if !isGroup(name) {
			log.Fatalf("there is no group %q; bench/topics.go lists them", name)
		}
	}
	program, err := filepath.Abs(*dcctl)
	must(err)
	if *profile != "" {
		file, err := os.Create(*profile)
		must(err)
		must(pprof.StartCPUProfile(file))
	}
	allMet := true
	for _, topic := range topics {
		wanted := slices.DeleteFunc(slices.Clone(topic.groups), func(g group) bool { return flag.NArg() > 0 && !slices.Contains(flag.Args(), g.name) })
		if len(wanted) > 0 {
			fmt.Printf("\n## %s\n\n| Work | Result | Target |\n|---|---|---|\n", topic.title)
		}
		for _, g := range wanted {
			for _, r := range withTestbed(program, width, g.measure) {
				allMet = allMet && r.met
				fmt.Println(r)
			}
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
