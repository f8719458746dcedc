package main

import (
	"context"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/checkout"
	"github.com/durableclause/durableclause/test/chaos/cluster"
)

// short has every skill several times, and every kind of fault.
var short = parameters{seed: 1, runs: 65, faults: len(faultKinds), longest: 3 * time.Second}

func TestTheGuaranteesHoldUnderFaults(t *testing.T) {
	if err := cluster.CheckHost(); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	checkout.TrackSources(t, "./cmd/dcctl-slim")
	checkout.TrackSources(t, "./test/chaos/servers")
	// This ends a hang before go test does, which would leave no time to stop the cluster.
	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Minute)
	defer cancel()
	r, err := runInNewFolder(ctx, short, cluster.Programs{}, t.Output())
	t.Log("\n", r)
	if err != nil {
		t.Fatal(err)
	}
	if r.Runs != short.runs || r.Watchers != 2*short.runs || r.ApprovedStarts == 0 {
		t.Error("the suite did less than was planned")
	}
}

func TestASeedDecidesThePlan(t *testing.T) {
	actions, other := short.plan(), short
	other.seed++
	if !reflect.DeepEqual(actions, short.plan()) || reflect.DeepEqual(actions, other.plan()) {
		t.Error("plans must be the same for one seed, and differ for two")
	}
	runs := 0
	faults := 0
	skills := map[string]bool{}
	kinds := map[faultKind]bool{}
	for _, m := range actions {
		if m.job != nil {
			runs += max(m.job.rows, 1)
			skills[m.job.skill] = true
		} else {
			faults++
			kinds[m.fault.faultKind] = true
		}
	}
	if runs != short.runs || faults != short.faults || len(skills) != len(skillNames) {
		t.Errorf("the plan has %d runs of %d skills, and %d faults", runs, len(skills), faults)
	}
	for _, kind := range faultKinds {
		if !kinds[kind] {
			t.Errorf("the plan lacks %s", kind)
		}
	}
}
