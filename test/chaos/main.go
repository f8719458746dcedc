// Command chaos runs skills on a cluster while it disrupts the cluster, and checks the guarantees of docs/faults.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/durableclause/durableclause/test/chaos/cluster"
)

func main() {
	var (
		params   parameters
		programs cluster.Programs
	)
	flag.Uint64Var(&params.seed, "seed", 1, "decides the order of the skills, and the order and length of the faults")
	flag.IntVar(&params.runs, "runs", 1000, "how many runs")
	flag.IntVar(&params.faults, "faults", 3*len(faultKinds), "how many faults")
	flag.DurationVar(&params.longest, "longest", 10*time.Second, "the longest that a fault lasts, but for a worker's freezes")
	flag.Func("fault", "a `kind` of fault as the report names it, in place of all; may be repeated", func(name string) error {
		at := slices.IndexFunc(faultKinds, func(kind faultKind) bool { return kind.String() == name })
		if at < 0 {
			return fmt.Errorf("the kinds are %q", slices.Compact(slices.Clone(faultKinds)))
		}
		params.kinds = append(params.kinds, faultKinds[at])
		return nil
	})
	flag.Func("skill", "the `name` of a skill, in place of all; may be repeated", func(name string) error {
		params.skills = append(params.skills, name)
		if !slices.Contains(skillNames, name) {
			return fmt.Errorf("the skills are %q", skillNames)
		}
		return nil
	})
	flag.StringVar(&programs.Servers, "servers", "", "with -dcctl, the absolute `path` of test/chaos/servers built, in place of a new build")
	flag.StringVar(&programs.Dcctl, "dcctl", "", "with -servers, the absolute `path` of the workers' program")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, params, programs)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, params parameters, programs cluster.Programs) error {
	if params.runs < 1 || params.faults < 0 || params.longest < time.Second || flag.NArg() > 0 || (programs.Servers == "") != (programs.Dcctl == "") {
		return errors.New("it takes at least 1 run, a -longest of at least 1s, both or neither of -servers and -dcctl, and no arguments")
	}
	if err := cluster.CheckHost(); err != nil {
		return err
	}
	r, err := runInNewFolder(ctx, params, programs, os.Stderr)
	if r.Runs > 0 {
		fmt.Print(r)
	}
	return err
}
