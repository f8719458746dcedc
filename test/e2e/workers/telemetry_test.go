package workers

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	metricspb "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	tracespb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	"google.golang.org/protobuf/proto"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// collector is an OTLP receiver over HTTP.
type collector struct {
	*httptest.Server
	mutex sync.Mutex
	spans []span
	// sums has the latest value of each counter, by name and then by its sender and labels.
	sums     map[string]map[string]float64
	received strings.Builder
}

type span struct {
	trace, id, parent, name string
	start, end              uint64
	// attributes has the sender's too.
	attributes map[string]string
}

func textsOf(lists ...[]*commonpb.KeyValue) map[string]string {
	texts := map[string]string{}
	for _, pair := range slices.Concat(lists...) {
		texts[pair.GetKey()] = cmp.Or(pair.GetValue().GetStringValue(), fmt.Sprint(pair.GetValue().GetIntValue()))
	}
	return texts
}

func startCollector(w *e2e.World) *collector {
	c := &collector{sums: map[string]map[string]float64{}}
	c.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		take := c.takeSpans
		c.received.Write(body)
		if r.URL.Path == "/v1/metrics" {
			take = c.takeMetrics
		}
		if err == nil && take(body) != nil {
			w.Errorf("%s was sent what is not OTLP", r.URL.Path)
		}
	}))
	w.Cleanup(c.Close)
	return c
}

func (c *collector) takeSpans(body []byte) error {
	var request tracespb.ExportTraceServiceRequest
	err := proto.Unmarshal(body, &request)
	for _, sender := range request.GetResourceSpans() {
		for _, scope := range sender.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				c.spans = append(c.spans, span{
					trace:  hex.EncodeToString(s.GetTraceId()),
					id:     hex.EncodeToString(s.GetSpanId()),
					parent: hex.EncodeToString(s.GetParentSpanId()),
					name:   s.GetName(),
					start:  s.GetStartTimeUnixNano(), end: s.GetEndTimeUnixNano(), attributes: textsOf(sender.GetResource().GetAttributes(), s.GetAttributes()),
				})
			}
		}
	}
	return err
}

func (c *collector) takeMetrics(body []byte) error {
	var request metricspb.ExportMetricsServiceRequest
	err := proto.Unmarshal(body, &request)
	for _, sender := range request.GetResourceMetrics() {
		for _, scope := range sender.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				for _, point := range metric.GetSum().GetDataPoints() {
					if c.sums[metric.GetName()] == nil {
						c.sums[metric.GetName()] = map[string]float64{}
					}
					c.sums[metric.GetName()][fmt.Sprint(textsOf(sender.GetResource().GetAttributes(), point.GetAttributes()))] = point.GetAsDouble()
				}
			}
		}
	}
	return err
}

func (c *collector) total(metric string) (sum float64) {
	for _, value := range c.sums[metric] {
		sum += value
	}
	return sum
}

func (c *collector) named(name string) (found []span) {
	for _, s := range c.spans {
		if s.name == name {
			found = append(found, s)
		}
	}
	return found
}

// outline draws the spans below a parent, each level in the order of its names, and counts them.
func (c *collector) outline(parent, indent string) (text string, count int) {
	var parts []string
	for _, s := range c.spans {
		if s.parent == parent {
			below, more := c.outline(s.id, indent+"  ")
			parts = append(parts, indent+s.name+"\n"+below)
			count = count + 1 + more
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ""), count
}

const (
	secretWord   = "zebra-7f3a"
	tracedSource = `tool(look(Word, Found), "Looks a word up.") :- prompt("Inner {Word}.", string(Found)).
agent_main :-
    task("Outer ` + secretWord + `.", string(A)),
    exec(bash(command: "echo ` + secretWord + `"), _),
    pmap([N, R]>>(sleep(0.01), prompt("Item {N}.", string(R))), [1, 2], _),
    input("Say ` + secretWord + `?", Said),
    ( prompt("Hopeless.", string(_)) -> true ; llm([_{role: user, content: "Plain."}], _) ),
    answer("{A} {Said}").`
	tracedOutline = `invoke_workflow traced.dml
  chat scripted
  execute_tool ask_user
    wait input
  execute_tool bash
    attempt bash
    wait approval
  invoke_agent prompt at traced.dml:5
    chat scripted
  invoke_agent prompt at traced.dml:5
    chat scripted
  invoke_agent prompt at traced.dml:7
    chat scripted
  invoke_agent task at traced.dml:3
    chat scripted
    chat scripted
    chat scripted
    execute_tool look
      invoke_agent prompt at traced.dml:1
        chat scripted
  wait sleep
  wait sleep
`
)

func tracedModel() modeltest.Script {
	outer := modeltest.InTurn(modeltest.Fail(500, "", "broken by "+secretWord), modeltest.Say("", "look", `{"Word":"`+secretWord+`"}`), modeltest.Finish(`"A":"a"`))
	return func(r modeltest.Request) http.HandlerFunc {
		switch {
		case strings.Contains(r.Task, "Outer"):
			return outer(r)
		case strings.Contains(r.Task, "Inner"):
			return modeltest.Finish(`"Found":"` + secretWord + `"`)
		case strings.Contains(r.Task, "Hopeless"):
			return modeltest.Say("", "finish", `{"success":false,"reason":"no"}`)
		case strings.Contains(r.Task, "Plain"):
			return modeltest.Say("plain")
		}
		return finishesOK
	}
}

// traceAcrossWorkers runs the skill on three workers in turn, each of which has to replay what the last one did.
func traceAcrossWorkers(w *e2e.World, queue string, stepsPerHistory int, env ...string) *collector {
	seen := startCollector(w)
	team := w.AsCluster(queue).With(append(env, "OTEL_EXPORTER_OTLP_ENDPOINT="+seen.URL, "OTEL_SERVICE_NAME=agents")...)
	w.Model.Use(tracedModel())
	options := w.Stack().ClientOptions(settings.Settings{Home: w.Home, TaskQueue: queue})
	client, err := durableclause.Dial(w.Context(), options)
	w.Must(err)
	defer client.Close()
	input := durableclause.Input{Skill: engine.Skill{Name: "traced.dml", Files: map[string]string{"traced.dml": tracedSource}}, StepsPerHistory: stepsPerHistory}
	input.Model.Name = "scripted"
	input.Budget.Prices = map[string]api.Price{"scripted": {Input: 1e6, Output: 2e6}}
	_, err = client.Submit(w.Context(), queue, input)
	w.Must(err)

	first := team.StartWorker()
	team.Pending(queue, "req-1")
	untilMetric(first, `dml_runs_open{status="waiting"} 1`)
	untilMetric(first, `dml_retries_total{error_type="unavailable",kind="model"} 1`)
	untilMetric(first, `dml_tokens_total{model="scripted",type="input"} 60`)
	untilMetric(first, `dml_step_duration_seconds_count{kind="model",outcome="ok"} 3`)
	first.Stop()
	second := team.StartWorker()
	team.Dcctl("approve", queue).Exits(0)
	team.Pending(queue, "req-2")
	second.Stop()
	third := team.StartWorker()
	team.Dcctl("reply", queue, secretWord).Exits(0)
	team.Dcctl("result", queue).Prints("a " + secretWord)
	untilMetric(third, `dml_runs_ended_total{skill="traced.dml",status="completed"} 1`)
	// A query makes a worker replay the whole of a run that has ended.
	reader := team.StartWorker()
	third.Stop()
	_, err = client.Temporal().QueryWorkflow(w.Context(), queue, "", api.StateQuery)
	w.Must(err)
	reader.Stop()

	root := seen.named("invoke_workflow traced.dml")[0]
	e2e.Equal(w, "the trace in the log", third.Logged("run completed")[0].Traceparent, "00-"+root.trace+"-"+root.id+"-01")
	return seen
}

func TestOneTraceAcrossWorkers(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, stepsPerHistory := range []int{0, 1} {
		w.Subtest(fmt.Sprint("steps per history ", stepsPerHistory), func(w *e2e.World) {
			seen := traceAcrossWorkers(w, fmt.Sprint("traced-", stepsPerHistory), stepsPerHistory)
			outline, connected := seen.outline("", "")
			e2e.Equal(w, "the outline", "\n"+outline, "\n"+tracedOutline)
			e2e.Equal(w, "spans below the root", connected, len(seen.spans))
			root := seen.named("invoke_workflow traced.dml")[0]
			senders := map[string]bool{}
			for _, s := range seen.spans {
				senders[s.attributes["process.pid"]] = true
				if s.trace != root.trace || s.start < root.start || s.end > root.end || s.end < s.start {
					w.Errorf("%+v does not lie within %+v", s, root)
				}
			}
			e2e.Equal(w, "workers", len(senders), 3)
			e2e.Equal(w, "the service", root.attributes["service.name"], "agents")
			e2e.Equal(w, "the run's tokens", root.attributes["gen_ai.usage.input_tokens"], "140")
			chats := seen.named("chat scripted")
			e2e.Equal(w, "the failed call", chats[0].attributes["error.type"], "unavailable")
			for key, want := range map[string]string{
				"gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "scripted", "gen_ai.usage.output_tokens": "10", "dml.attempt": "2",
			} {
				e2e.Equal(w, key, chats[1].attributes[key], want)
			}
			for metric, want := range map[string]float64{"dml.runs.started": 1, "dml.runs.ended": 1, "dml.tokens": 7 * 30, "dml.cost": 7 * 40, "dml.requests.opened": 2} {
				e2e.Equal(w, metric, seen.total(metric), want)
			}
			e2e.Equal(w, "text was sent", strings.Contains(seen.received.String(), secretWord), false)
		})
	}
	w.Subtest("the local stack takes a later shell's settings, and a run joins its caller's trace", func(w *e2e.World) {
		const trace, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
		seen := startCollector(w)
		w.Dcctl("up").Exits(0)
		shell := w.With("OTEL_EXPORTER_OTLP_ENDPOINT="+seen.URL, "TRACEPARENT=00-"+trace+"-"+caller+"-01")
		shell.Dcctl("submit", w.Skill("agent_main :- answer(hi)."), "--id", "joined").Exits(0, "other settings for telemetry")
		w.Dcctl("submit", "skill.dml", "--id", "joined").Prints("hi")
		w.Dcctl("down").Exits(0)
		root := seen.named("invoke_workflow skill.dml")[0]
		e2e.Equal(w, "its trace and parent", root.trace+" "+root.parent, trace+" "+caller)
	})
	w.Subtest("with content", func(w *e2e.World) {
		seen := traceAcrossWorkers(w, "content", 0, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true")
		holding := map[string]bool{}
		for _, s := range seen.spans {
			for key, value := range s.attributes {
				if strings.Contains(value, secretWord) {
					holding[key] = true
				}
			}
		}
		e2e.Equal(w, "attributes with text", strings.Join(slices.Sorted(maps.Keys(holding)), " "),
			"dml.answer dml.request.prompt dml.request.reply gen_ai.input.messages gen_ai.output.messages gen_ai.tool.call.arguments gen_ai.tool.call.result")
	})
}
