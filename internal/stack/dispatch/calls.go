package dispatch

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
)

// Calls are those that workers have taken and not yet ended.
type Calls struct {
	Model    int `json:"model,omitempty"`
	Tool     int `json:"tool,omitempty"`
	Webhooks int `json:"webhooks,omitempty"`
	// Runs are the ids of the runs that made the model and tool calls, in order.
	Runs []string `json:"runs,omitempty"`
}

// Total counts all kinds.
func (c Calls) Total() int { return c.Model + c.Tool + c.Webhooks }

type call struct {
	activity string
	run      string
	// A call that is not heard of for its timeout has lost its worker.
	lastHeard time.Time
	timeout   time.Duration
}

// inFlight holds calls by their task tokens.
type inFlight struct {
	mutex sync.Mutex
	calls map[string]call
	// lastPruned spaces out the searches for calls that have lost their workers.
	lastPruned time.Time
}

var awaited = []string{api.ModelTurnName, api.RunToolName, api.CollectCallName, api.SendWebhookName}

func (f *inFlight) observe(request, response any, now time.Time) {
	switch response := response.(type) {
	case *workflowservice.PollActivityTaskQueueResponse:
		f.add(response, now)
	case *workflowservice.RespondWorkflowTaskCompletedResponse:
		for _, task := range response.GetActivityTasks() {
			f.add(task, now)
		}
	}
	switch request := request.(type) {
	case *workflowservice.RecordActivityTaskHeartbeatRequest:
		f.noteHeartbeat(request.GetTaskToken(), now)
	case *workflowservice.RespondActivityTaskCompletedRequest:
		f.remove(request.GetTaskToken())
	case *workflowservice.RespondActivityTaskFailedRequest:
		f.remove(request.GetTaskToken())
	case *workflowservice.RespondActivityTaskCanceledRequest:
		f.remove(request.GetTaskToken())
	}
}

func (f *inFlight) add(task *workflowservice.PollActivityTaskQueueResponse, now time.Time) {
	if !slices.Contains(awaited, task.GetActivityType().GetName()) {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.calls == nil {
		f.calls = map[string]call{}
	}
	if now.Sub(f.lastPruned) > time.Minute {
		f.prune(now)
	}
	f.calls[string(task.GetTaskToken())] = call{
		activity:  task.GetActivityType().GetName(),
		run:       task.GetWorkflowExecution().GetWorkflowId(),
		lastHeard: now,
		timeout:   cmp.Or(task.GetHeartbeatTimeout().AsDuration(), task.GetStartToCloseTimeout().AsDuration()),
	}
}

func (f *inFlight) noteHeartbeat(token []byte, now time.Time) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if heard, ok := f.calls[string(token)]; ok {
		heard.lastHeard = now
		f.calls[string(token)] = heard
	}
}

func (f *inFlight) remove(token []byte) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	delete(f.calls, string(token))
}

func (f *inFlight) prune(now time.Time) {
	maps.DeleteFunc(f.calls, func(_ string, c call) bool { return now.Sub(c.lastHeard) > c.timeout })
	f.lastPruned = now
}

func (f *inFlight) count(now time.Time) Calls {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.prune(now)
	var counted Calls
	runs := map[string]bool{}
	for _, c := range f.calls {
		switch c.activity {
		case api.ModelTurnName:
			counted.Model++
			runs[c.run] = true
		case api.RunToolName, api.CollectCallName:
			counted.Tool++
			runs[c.run] = true
		case api.SendWebhookName:
			counted.Webhooks++
		}
	}
	counted.Runs = slices.Sorted(maps.Keys(runs))
	return counted
}
