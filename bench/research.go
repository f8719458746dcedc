package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	temporallog "go.temporal.io/sdk/log"
	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/bench/peer"
	"github.com/durableclause/durableclause/bench/research"
)

// This file takes one research job through a month, with dcctl and with the peer.

const researchModel = "claude-sonnet-5-5"

// monthBed has the web that both sides read.
type monthBed struct {
	*billBed
	web    *research.Web
	phases []research.Phase
	reader peer.Reader
}

// runMonth starts each phase with an empty ledger and prompt cache, since more than five minutes lie between two.
func (b *monthBed) runMonth(side string, run func(research.Phase) []research.Answer) (m month) {
	for _, phase := range b.phases {
		b.server.Use(research.Model)
		b.web.SetWeek(phase.Week)
		started := time.Now()
		sheet := run(phase)
		ledger := b.server.Ledger()
		m.add(phase, ledger)
		m.sheets = append(m.sheets, sheet)
		m.wrong += b.web.CountWrong(phase, sheet)
		log.Printf("%s, %s: $%.2f for %d calls, in %.0f s", side, phase.Name, ledger.Cost(), len(ledger), time.Since(started).Seconds())
	}
	return m
}

// runOurs gives the commands that a user would.
func (b *monthBed) runOurs(name string, flags ...string) month {
	// A worker learns where tasks end, and must not know that from another month.
	b.dcctl("up", "--restart")
	var last string
	return b.runMonth(name, func(phase research.Phase) []research.Answer {
		skill := b.file("company.dml", phase.Skill())
		job := []string{"--input", b.file("companies.csv", b.web.CSV(phase)), "--model", "anthropic:" + researchModel, "--concurrency", fmt.Sprint(batchConcurrency)}
		if !phase.IsTrial {
			job = append(job, flags...)
		}
		if phase.Week == 1 {
			b.dcctl(append([]string{"schedule", "create", name, skill, "--every", "7d", "--paused", "--reuse", "--from", last}, job...)...)
		}
		id := name + "-" + phase.Name
		switch {
		case last == "":
			b.dcctl(append([]string{"batch", "submit", skill, "--id", id}, job...)...)
		case phase.Week == 0:
			b.dcctl(append([]string{"batch", "fork", last, "--skill", skill, "--id", id}, job...)...)
		default:
			id = b.fire(name, last)
		}
		last = id
		b.settle("batch", "show", id)
		return b.sheetOf(id)
	})
}

// fire returns the id of a firing's batch, once that has ended. It is told the batch before.
func (b *monthBed) fire(schedule, last string) string {
	id := b.dcctl("schedule", "trigger", schedule).output
	// The command names no batch that is slow to start.
	if id == "" {
		waitFor(func() bool {
			id = b.latestFired(schedule)
			return id != last && strings.HasPrefix(id, schedule+"@")
		})
	}
	b.dcctl("batch", "watch", id)
	return id
}

func (b *monthBed) latestFired(schedule string) string {
	var shown struct{ Recent []struct{ ID string } }
	must(json.Unmarshal([]byte(b.dcctl("schedule", "show", schedule, "--json").output), &shown))
	if len(shown.Recent) == 0 {
		return ""
	}
	return shown.Recent[0].ID
}

func (b *monthBed) sheetOf(batch string) (sheet []research.Answer) {
	for line := range strings.Lines(b.dcctl("batch", "results", batch).output) {
		var result struct{ Fields research.Answer }
		must(json.Unmarshal([]byte(line), &result))
		sheet = append(sheet, result.Fields)
	}
	return sheet
}

// runPeer runs the whole sheet in each phase, as many rows at once as ours does.
func (b *monthBed) runPeer(name string, keepsReplies bool) month {
	options := b.clientOptions().Temporal
	options.Logger = temporallog.NewStructuredLogger(quiet)
	options.ExternalStorage = converter.ExternalStorage{}
	temporal, err := client.Dial(options)
	must(err)
	defer temporal.Close()
	worker, err := peer.StartResearch(temporal, name, peer.NewClaude(b.server.URL, researchModel, keepsReplies), &b.reader)
	must(err)
	defer worker.Stop()

	return b.runMonth(name, func(phase research.Phase) []research.Answer {
		sheet := make([]research.Answer, phase.Rows)
		rows, ctx := errgroup.WithContext(context.Background())
		rows.SetLimit(batchConcurrency)
		for row := range sheet {
			rows.Go(func() error {
				run, err := temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: name}, peer.ResearchName, b.web.Input(phase, row))
				if err != nil {
					return err
				}
				return run.Get(ctx, &sheet[row])
			})
		}
		must(rows.Wait())
		b.refused += len(b.server.Ledger().Mistakes())
		return sheet
	})
}

func measureResearch(r *testbed) []row {
	b := &monthBed{billBed: newBillBed(r), web: research.StartWeb(), phases: research.Month(r.width.rows)}
	defer b.server.Close()
	defer b.web.Close()
	// All sites are on one host, which the default pace would treat as one site.
	b.file("home/config.yaml", "tools: {allow_private: [127.0.0.1]}\nlimits: {url_fetch: {calls_at_once: 100}}\n")
	months := months{
		cachingPeer: b.runPeer("caching-peer", true),
		live:        b.runOurs("live"),
		deferred:    b.runOurs("deferred", deferredFlags...),
		plainPeer:   b.runPeer("plain-peer", false),
	}
	return append(months.rows(r.width.rows), b.checks()...)
}
