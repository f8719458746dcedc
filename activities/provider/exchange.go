package provider

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/durableclause/durableclause/internal/retryafter"
)

// maxResponseBytes bounds one streamed reply, framing included.
const maxResponseBytes = 256 << 20

// httpClient follows no redirect, so that a conversation goes only where the settings say.
var httpClient = &http.Client{
	Transport:     pooledTransport(),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func pooledTransport() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return transport
}

// exchange is the HTTP client of one call. It adds what go-openai drops from the request, and keeps what it drops from the response.
type exchange struct {
	fields fields
	onLine func() error
	dump   *dump

	sent bool
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	var all fields
	if err := json.NewDecoder(request.Body).Decode(&all); err != nil {
		return nil, err
	}
	maps.Copy(all, e.fields)
	sending, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(sending)), nil }
	request.Body = io.NopCloser(bytes.NewReader(sending))
	request.ContentLength = int64(len(sending))
	e.sent = true
	e.dump.request(request.URL, sending)
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	body := e.dump.response(response, http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		const longestComplaint = 1 << 20
		text, _ := io.ReadAll(io.LimitReader(body, longestComplaint)) // The status says enough without it.
		refusal := readComplaint(response.StatusCode, text)
		refusal.retryAfter = cmp.Or(retryAfter(response.Header), refusal.retryAfter)
		return nil, refusal
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{&reframer{from: bufio.NewReader(body), onLine: e.onLine}, response.Body}
	return response, nil
}

// longestWait limits how long a provider can put off the next attempt.
const longestWait = time.Hour

// retryAfter returns how long the provider asks the client to wait, or zero.
func retryAfter(header http.Header) time.Duration {
	precise := retryafter.Seconds(header.Get("Retry-After-Ms")) / 1000
	return min(cmp.Or(precise, retryafter.Parse(header.Get("Retry-After"))), longestWait)
}
