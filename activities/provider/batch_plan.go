package provider

import (
	"context"
	"strings"
)

// Plan has each position of a wave once.
type Plan struct {
	// Jobs each have one model and one endpoint, and keep to the provider's limits.
	Jobs [][]int
	// NotDeferrable are the calls that no job can take. If one has a fault, a live call will tell it.
	NotDeferrable []int
}

// deferredCall is a request with where it goes.
type deferredCall struct {
	request Request
	to      route
	batches batchAPI
	style   requestStyle
}

// loadDeferred returns nil for a call that no Batch API can take.
func (c *Client) loadDeferred(ctx context.Context, load Loader, position int) (*deferredCall, error) {
	request, err := load(ctx, position)
	if request == nil || err != nil {
		return nil, err
	}
	to, err := c.route(request.Settings.Name)
	if err != nil || request.Settings.Check() != nil {
		return nil, nil
	}
	batches := batchAPIOf(to)
	if batches == nil {
		return nil, nil
	}
	style, _ := c.styleFor(to, *request)
	return &deferredCall{request: c.lastTurns.forecast(*request), to: to, batches: batches, style: style}, nil
}

// jobKind is what the calls of one job have in common.
type jobKind struct {
	model     Model
	responses bool
}

// measuredCall has no size if it cannot be deferred.
type measuredCall struct {
	kind   jobKind
	size   int64
	limits jobLimits
}

func (c *Client) measure(ctx context.Context, load Loader, position int) (measuredCall, error) {
	call, err := c.loadDeferred(ctx, load, position)
	if call == nil {
		return measuredCall{}, err
	}
	const keyLength = 32
	id := customID{key: strings.Repeat("0", keyLength), position: position, style: call.style.tag()}
	entry, _, err := call.batches.entry(id, call.style, call.request)
	if err != nil {
		return measuredCall{}, nil
	}
	limits := call.batches.limits()
	// A style that is learned before the job is sent may make each request longer.
	limits.bytes -= limits.bytes / 10
	kind := jobKind{model: Model{Provider: call.to.provider.Name, ID: call.to.model}, responses: call.style.responses}
	return measuredCall{kind: kind, size: int64(len(entry)) + 1, limits: limits}, nil
}

// PlanJobs divides the calls of a wave among jobs.
func (c *Client) PlanJobs(ctx context.Context, count int, load Loader) (Plan, error) {
	var p planner
	lacksAPI := map[Name]bool{}
	measure := func(ctx context.Context, position int) (measuredCall, error) { return c.measure(ctx, load, position) }
	err := inOrder(ctx, count, measure, func(position int, call measuredCall) error {
		provider := call.kind.model.Provider
		if _, isKnown := lacksAPI[provider]; !isKnown && call.size > 0 {
			lacksAPI[provider] = c.WhyNotDeferrable(ctx, call.kind.model.String()) != ""
		}
		if lacksAPI[provider] {
			call.size = 0
		}
		p.add(position, call)
		return nil
	})
	return p.Plan, err
}

// planner fills one job of each kind at a time.
type planner struct {
	Plan
	open map[jobKind]openJob
}

type openJob struct {
	at   int
	left jobLimits
}

func (p *planner) add(position int, call measuredCall) {
	if call.size == 0 || call.size > call.limits.bytes {
		p.NotDeferrable = append(p.NotDeferrable, position)
		return
	}
	open := p.open[call.kind]
	if open.left.requests == 0 || open.left.bytes < call.size {
		open = openJob{at: len(p.Jobs), left: call.limits}
		p.Jobs = append(p.Jobs, nil)
	}
	p.Jobs[open.at] = append(p.Jobs[open.at], position)
	open.left.requests--
	open.left.bytes -= call.size
	if p.open == nil {
		p.open = map[jobKind]openJob{}
	}
	p.open[call.kind] = open
}
