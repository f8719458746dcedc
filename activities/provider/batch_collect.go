package provider

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/clip"
)

// result is one line of a job's results. It has a body or an error.
type result struct {
	id   customID
	body []byte
	err  *apiError
}

// Answer is a reply, or a failure that is for good or has been billed.
type Answer struct {
	Model   Model
	Reply   *effect.Reply
	Failure *Failure
	// Usage is what either has cost.
	Usage effect.Usage
}

// Collection asks for the results of a job that has ended.
type Collection struct {
	Job   api.ProviderJob
	Count int
	Load  Loader
	// Keep is called concurrently, and at most once for a position.
	Keep func(ctx context.Context, position int, answer Answer) error
	// IsLastTry makes do with what can be read, if the provider refuses to give the rest or has lost it.
	IsLastTry bool
}

// CollectJob passes each answer to Keep, and returns what has become of each call.
func (c *Client) CollectJob(ctx context.Context, wanted Collection) ([]api.CallEnd, error) {
	j, batches, err := c.reopen(wanted.Job)
	if err != nil {
		return nil, err
	}
	k := &collector{Collection: wanted, client: c, job: j, batches: batches, failed: map[int]result{}}
	k.ends = slices.Repeat([]api.CallEnd{api.CallUnanswered}, wanted.Count)
	k.isTaken = make([]bool, wanted.Count)
	if batches == nil {
		return k.ends, nil
	}
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	start := func(r result) {
		k.isTaken[r.id.position] = true
		group.Go(func() (err error) {
			k.ends[r.id.position], err = k.settle(working, r)
			return err
		})
	}
	readErr := k.startAll(working, start)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if readErr != nil {
		return nil, c.jobFailure(ctx, readErr)
	}
	return k.ends, nil
}

type collector struct {
	Collection
	client  *Client
	job     *job
	batches batchAPI

	ends    []api.CallEnd
	isTaken []bool
	// replies counts the calls whose result has a body.
	replies int
	// failed are the errors by position. They wait until the end, since a reply for the same call counts for more.
	failed map[int]result
}

var errRepliesMissing = errors.New("the job's results have fewer replies than the provider has counted")

// read starts on each reply, and holds the errors back.
func (k *collector) read(ctx context.Context, start func(result)) error {
	err := k.batches.results(ctx, k.job, func(r result) error {
		k.take(r, start)
		return ctx.Err()
	})
	if err == nil && k.lacksReplies() {
		return errRepliesMissing
	}
	return err
}

// lacksReplies reports whether a call that has no result may have been billed.
func (k *collector) lacksReplies() bool {
	return k.replies < k.job.Succeeded && k.replies+len(k.failed) < k.Count
}

// isLostForGood reports whether an error in reading results is one that neither time nor another key mends.
func isLostForGood(err error) bool {
	return errors.Is(err, errRepliesMissing) || isTurnedDown(err) && !classify(err, 0).Transient() && statusOf(err) != http.StatusUnauthorized
}

// startAll starts on one result for each call that has any, and notes the end of the others.
func (k *collector) startAll(ctx context.Context, start func(result)) error {
	isIncomplete := k.job.IsLost
	if k.job.ID != "" && !k.job.IsLost {
		err := k.read(ctx, start)
		isIncomplete = err != nil
		if isIncomplete && (!k.IsLastTry || !isLostForGood(err)) {
			return err
		}
	}
	for position := range k.Count {
		failed, hasFailed := k.failed[position]
		switch {
		case k.isTaken[position]:
		case hasFailed:
			start(failed)
		case isIncomplete:
			k.ends[position] = api.CallAbandoned
		case k.job.IsWithdrawn:
		case k.job.Refusal != nil:
			why := k.job.Refusal
			start(result{id: customID{position: position}, err: &apiError{status: why.Status, message: why.Message, labels: why.Labels}})
		case slices.Contains(k.job.Blamed, position):
			k.ends[position] = api.CallNotDeferrable
		}
	}
	return nil
}

func (k *collector) take(r result, start func(result)) {
	position := r.id.position
	if r.id.key != k.job.Key || position >= k.Count || k.isTaken[position] {
		return
	}
	if r.err == nil {
		k.replies++
		delete(k.failed, position)
		start(r)
		return
	}
	// An error may repeat its whole request. A key is removed first, since a part of one would not be found.
	r.err.message = clip.Text(k.client.Redact(r.err.message), longestMessage)
	if earlier, isRepeated := k.failed[position]; !isRepeated || classify(earlier.err, 0).Transient() {
		k.failed[position] = r
	}
}

// settle reads a result as a live call reads its response.
func (k *collector) settle(ctx context.Context, r result) (api.CallEnd, error) {
	call, err := k.client.loadDeferred(ctx, k.Load, r.id.position)
	if call == nil {
		return api.CallNotDeferrable, err
	}
	partial := k.client.newPartialReply(call.to, call.request, func(string) {})
	if r.err != nil {
		k.client.dumpDeferred(call.request.Label, ".response.txt", []byte(r.err.failure(0).Message+"\n"))
		err = r.err
	} else {
		k.client.dumpDeferred(call.request.Label, ".response.txt", r.body)
		err = k.batches.read(r.body, partial)
	}
	answer := Answer{Model: Model{Provider: call.to.provider.Name, ID: call.to.model}}
	err = partial.acceptCutOff(err)
	if err == nil {
		answer.Reply, err = partial.reply(call.to, call.request)
	}
	if err == nil {
		k.client.lastTurns.note(call.request, answer.Reply)
		answer.Usage = answer.Reply.Usage
		return api.CallAnswered, k.Keep(ctx, r.id.position, answer)
	}
	wasRun := r.id.key != ""
	if wasRun && partial.mayBeBilled(err) {
		answer.Usage = partial.unansweredUsage(call.request)
	}
	answer.Failure = classify(err, call.request.Settings.MaxTokens)
	if !wasRun {
		answer.Failure = failureOfJob(r.err, answer.Failure)
	}
	if answer.Usage.TotalTokens == 0 {
		if end := k.client.endOfRefusal(call, r, answer.Failure); end != api.CallAnswered {
			return end, nil
		}
	}
	answer.Failure.Message = k.client.Redact(answer.Failure.Message)
	return api.CallAnswered, k.Keep(ctx, r.id.position, answer)
}

// failureOfJob returns the failure of each call of a job that was refused as a whole.
func failureOfJob(why *apiError, failure *Failure) *Failure {
	switch why.status {
	case 0:
		return &Failure{Kind: NotConfigured, Message: why.message}
	case http.StatusNotImplemented:
		return &Failure{Kind: BadRequest, Message: failure.Message}
	}
	return failure
}

// endOfRefusal says what becomes of a call that failed at no cost, and learns the style that avoids its refusal.
func (c *Client) endOfRefusal(call *deferredCall, r result, failure *Failure) api.CallEnd {
	if failure.Transient() {
		return api.CallUnanswered
	}
	if failure.Kind != BadRequest || r.err == nil {
		return api.CallAnswered
	}
	style, key := c.styleFor(call.to, call.request)
	// If the style has changed since the request was written, another refusal has taught what this one would.
	isCurrent := r.id.style == style.tag() || r.id.style == "" && style == key.initial
	adjusted, reusable := style.adjustedFor(r.err.text())
	if adjusted == style && !isCurrent {
		style = key.initial
		adjusted, reusable = style.adjustedFor(r.err.text())
	}
	switch {
	case adjusted == style:
		return api.CallAnswered
	case !reusable:
		// What is wrong with one conversation is not learned, so only a live call mends it.
		return api.CallNotDeferrable
	case isCurrent:
		c.learnedStyles().Add(key, adjusted)
	}
	return api.CallUnanswered
}
