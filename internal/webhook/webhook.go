// Package webhook posts notices, signed as the Standard Webhooks specification says.
package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// SecretFile is in the worker's home.
const SecretFile = "webhook.secret"

// Secret returns the secret in a home, making one if there is none.
func Secret(home string) (string, error) {
	if home == "" {
		return "", errors.New("the worker has no home folder for the secret of its webhooks")
	}
	path := filepath.Join(home, SecretFile)
	if data, err := os.ReadFile(path); !errors.Is(err, os.ErrNotExist) {
		return strings.TrimSpace(string(data)), err
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(path); err != nil {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // It never fails.
		if err := blob.WriteAtomically(path, []byte("whsec_"+base64.StdEncoding.EncodeToString(key)+"\n")); err != nil {
			return "", err
		}
	}
	return Secret(home)
}

// Sender is a worker's means of delivery.
type Sender struct {
	Home string
	// Guard keeps a submitter from reaching the worker's private network.
	Guard web.Fetcher
}

// chatMarkup would let a model's words in a notice's text ping a channel or hide a link.
var chatMarkup = strings.NewReplacer("<", "‹", ">", "›", "@", "@\u200b")

// SendWebhook is the activity that makes one attempt.
func (s Sender) SendWebhook(ctx context.Context, webhook api.Webhook) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	rest := strings.TrimPrefix(webhook.Notice.Text, webhook.Notice.ID)
	webhook.Notice.Text = webhook.Notice.ID + chatMarkup.Replace(rest)
	request, err := s.newRequest(ctx, "msg_"+activity.GetInfo(ctx).WorkflowExecution.RunID, webhook)
	if err != nil {
		return err
	}
	transport := s.Guard.Transport()
	defer transport.CloseIdleConnections()
	// This follows no redirect, and leaves the address, which may be a secret, out of its errors.
	response, err := transport.RoundTrip(request)
	if refusal, ok := errors.AsType[*web.Refusal](err); ok {
		return temporal.NewNonRetryableApplicationError(refusal.Error(), "refused", nil)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	return temporal.NewApplicationErrorWithOptions(fmt.Sprint("the receiver answered HTTP ", response.StatusCode), "",
		temporal.ApplicationErrorOptions{NonRetryable: response.StatusCode == http.StatusGone})
}

func (s Sender) newRequest(ctx context.Context, id string, webhook api.Webhook) (*http.Request, error) {
	secret, err := Secret(s.Home)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("%s must hold whsec_ and a key in base64: %w", SecretFile, err)
	}
	body, err := json.Marshal(webhook.Notice)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook.URL, bytes.NewReader(body))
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
