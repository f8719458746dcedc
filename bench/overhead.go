package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	tracepb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// measureOverhead gives the same runs to three stacks in turn: a plain one, one that encrypts, and one that sends traces and metrics.
func measureOverhead(r *testbed) []row {
	return withTestbed(r.program, r.width, func(second *testbed) []row {
		return withTestbed(r.program, r.width, func(third *testbed) []row { return compareStacks(r, second, third) })
	})
}

func compareStacks(plainBed, encryptedBed, tracedBed *testbed) []row {
	const rounds, atOnce = 12, 20
	collector := &collector{}
	server := httptest.NewServer(collector)
	defer server.Close()
	key := encryption.NewKey()
	keys, err := durableclause.ParseEncryptionKeys(key)
	must(err)
	encryptedBed.env = append(encryptedBed.env, encryption.KeysVariable+"="+key)
	tracedBed.env = append(tracedBed.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	// The stack sends its last metrics as it stops, so it must stop before the collector.
	defer tracedBed.dcctl("down")

	plain := plainBed.startMetered(durableclause.Keyring{})
	encrypted := encryptedBed.startMetered(keys)
	traced := tracedBed.startMetered(durableclause.Keyring{})
	stacks := []*meteredStack{plain, encrypted, traced}
	for _, s := range stacks {
		defer s.client.Close()
		s.runRound(atOnce)
	}
	// The first round only warms up. Spans are sent some seconds after their runs, so CPU time is counted over all the others together.
	collector.awaitRuns(atOnce)
	for _, s := range stacks {
		s.cpuBefore = processCPU(s.pid)
	}
	for i := range rounds * len(stacks) {
		stacks[(i+i/len(stacks))%len(stacks)].runRound(atOnce)
	}
	collector.awaitRuns((1 + rounds) * atOnce)

	timedSteps := float64(rounds * atOnce * twentyTasks.Tasks)
	allSteps := timedSteps + float64(atOnce*twentyTasks.Tasks)
	plainCPU, encryptedCPU, tracedCPU := plain.cpuSeconds(), encrypted.cpuSeconds(), traced.cpuSeconds()
	plainBytes := plain.storedBytes()
	return []row{
		combineRows(fmt.Sprintf("With encryption: CPU time and bytes stored for a step, over a plain stack's (%.1f ms, %.1f KB)", 1000*plainCPU/timedSteps, plainBytes/allSteps/1000),
			atMost("", encryptedCPU/plainCPU, 1.15), atMost("", encrypted.storedBytes()/plainBytes, 1.25)),
		combineRows(fmt.Sprintf("With traces and metrics, which send %.1f KB a step: the same two ratios", float64(collector.bytes.Load())/allSteps/1000),
			atMost("", tracedCPU/plainCPU, 1.15), atMost("", traced.storedBytes()/plainBytes, 1.25)),
	}
}

// meteredStack is a local stack whose own worker does runs of twentyTasks.
type meteredStack struct {
	*testbed
	client    *durableclause.Client
	pid       int
	cpuBefore float64
	runs      []*durableclause.Run
}

func (r *testbed) startMetered(keys durableclause.Keyring) *meteredStack {
	options := r.clientOptions()
	options.EncryptionKeys = keys
	client, err := durableclause.Dial(context.Background(), options)
	must(err)
	return &meteredStack{testbed: r, client: client, pid: r.stackPID()}
}

func (s *meteredStack) runRound(atOnce int) {
	runs := withTasksAnswered(s.model, atOnce, 0, func() (runs []*durableclause.Run) {
		for range atOnce {
			run, err := s.client.Submit(context.Background(), "", skillFor(twentyTasks))
			must(err)
			runs = append(runs, run)
		}
		for _, run := range runs {
			mustComplete(run)
		}
		return runs
	})
	s.runs = append(s.runs, runs...)
}

func (s *meteredStack) cpuSeconds() float64 { return processCPU(s.pid) - s.cpuBefore }

// storedBytes adds up histories and blobs.
func (s *meteredStack) storedBytes() float64 {
	total := 1000 * s.blobKB()
	for _, run := range s.runs {
		total += historyBytes(s.client.Temporal(), run.ID)
	}
	return total
}

// collector takes OTLP over HTTP, and counts it.
type collector struct{ bytes, spans atomic.Int64 }

func (c *collector) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	must(err)
	c.bytes.Add(int64(len(body)))
	if request.URL.Path != "/v1/traces" {
		return
	}
	var export tracepb.ExportTraceServiceRequest
	must(proto.Unmarshal(body, &export))
	for _, resource := range export.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			c.spans.Add(int64(len(scope.GetSpans())))
		}
	}
}

// awaitRuns waits for the spans of so many runs of twentyTasks: one for the run, and one for each task and each call.
func (c *collector) awaitRuns(runs int) {
	waitFor(func() bool { return c.spans.Load() >= int64(runs*(1+2*twentyTasks.Tasks)) })
}
