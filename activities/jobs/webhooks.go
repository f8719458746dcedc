package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/tools/egress"
	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/retryafter"
	"github.com/durableclause/durableclause/internal/webhook"
)

// Webhooks has the activity of the workflow Notify. It signs notices as the Standard Webhooks specification says.
type Webhooks struct {
	// Home is the folder that has the secret.
	Home string
	// Guard keeps a submitter from reaching the worker's private network.
	Guard egress.Guard
	// Links is nil on a worker that knows no console.
	Links *NoticeLinks
}

// longestRetryAfter keeps one answer from using up the time for which a delivery is tried.
const longestRetryAfter = time.Hour

// SendWebhook is the activity that makes one attempt.
func (w Webhooks) SendWebhook(ctx context.Context, hook api.Webhook) error {
	info := activity.GetInfo(ctx)
	return w.deliver(ctx, "msg_"+info.WorkflowExecution.RunID, int(info.Attempt), hook)
}

func (w Webhooks) deliver(ctx context.Context, id string, number int, hook api.Webhook) (err error) {
	hook.Notice, err = w.Links.add(ctx, id, number, hook)
	if err != nil {
		return err
	}
	if err := w.send(ctx, id, number, hook); err != nil {
		return err
	}
	w.Links.forget(id)
	return nil
}

func (w Webhooks) send(ctx context.Context, id string, number int, hook api.Webhook) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	address, err := url.Parse(hook.URL)
	if err != nil {
		return errors.Unwrap(err) // This leaves out the address, which may be a secret.
	}
	var last answer
	for _, body := range webhook.Bodies(address, hook.Notice, number > 1) {
		last, err = w.post(ctx, id, address, body)
		if err != nil || last.status < http.StatusMultipleChoices {
			return err
		}
		if !last.mayRefuseFields() {
			break
		}
	}
	options := temporal.ApplicationErrorOptions{NonRetryable: last.status == http.StatusGone}
	if last.retryAfter > 0 {
		// A date is rounded to whole seconds, so one more keeps the next attempt from being early.
		options.NextRetryDelay = attempt.RetryDelay(number, min(last.retryAfter+time.Second, longestRetryAfter))
	}
	return temporal.NewApplicationErrorWithOptions(fmt.Sprint("the receiver answered HTTP ", last.status), "", options)
}

// answer is a receiver's to one request.
type answer struct {
	status     int
	retryAfter time.Duration
}

func (a answer) mayRefuseFields() bool {
	return a.retryAfter == 0 && (a.status == http.StatusBadRequest || a.status == http.StatusUnprocessableEntity)
}

func (w Webhooks) post(ctx context.Context, id string, address *url.URL, body webhook.Body) (answer, error) {
	request, err := w.newRequest(ctx, id, address, body)
	if err != nil {
		return answer{}, err
	}
	transport := web.Fetcher{Guard: w.Guard}.Transport()
	defer transport.CloseIdleConnections()
	// This follows no redirect, and leaves the address out of its errors.
	response, err := transport.RoundTrip(request)
	if refusal, ok := errors.AsType[*egress.Refusal](err); ok {
		return answer{}, temporal.NewNonRetryableApplicationError(refusal.Error(), "refused", nil)
	} else if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	return answer{status: response.StatusCode, retryAfter: retryafter.Parse(response.Header.Get("Retry-After"))}, nil
}

func (w Webhooks) newRequest(ctx context.Context, id string, address *url.URL, content webhook.Body) (*http.Request, error) {
	secret, err := webhook.Secret(w.Home)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("%s must hold whsec_ and a key in base64: %w", webhook.SecretFile, err)
	}
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	if password, _ := request.URL.User.Password(); request.URL.User != nil {
		request.SetBasicAuth(request.URL.User.Username(), password)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}
