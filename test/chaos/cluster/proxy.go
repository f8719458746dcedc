package cluster

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy passes requests on to the blob store, and can make them slow or fail.
type Proxy struct {
	server    *httptest.Server
	store     *httputil.ReverseProxy
	isFailing atomic.Bool
	failed    atomic.Int64
	delay     atomic.Int64

	mutex   sync.Mutex
	outages []Outage
}

// Outage is a time in which requests to the blob store failed or were slow, whether by a fault or just after one.
type Outage struct{ From, To time.Time }

// slowRequest is how long one may take without counting as an outage.
const slowRequest = time.Second

func startProxy(endpoint string) (*Proxy, error) {
	target, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	p := &Proxy{store: httputil.NewSingleHostReverseProxy(target)}
	p.store.Transport = &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
	p.store.ErrorLog = log.New(io.Discard, "", 0)
	// A store that is down shows as a broken connection, as it would with no proxy.
	p.store.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	return p, nil
}

// Fail makes every request fail until mend is called.
func (p *Proxy) Fail() (mend func()) {
	p.isFailing.Store(true)
	return func() { p.isFailing.Store(false) }
}

// Slow delays each request that comes before mend is called.
func (p *Proxy) Slow(delay time.Duration) (mend func()) {
	p.delay.Store(int64(delay))
	return func() { p.delay.Store(0) }
}

// Failed counts the requests that it has made fail.
func (p *Proxy) Failed() int { return int(p.failed.Load()) }

// Outages returns one for each request that failed or was slow.
func (p *Proxy) Outages() []Outage {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.outages)
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	from := time.Now()
	isServed := false
	// A broken connection is a panic.
	defer func() {
		if !isServed || time.Since(from) > slowRequest {
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.outages = append(p.outages, Outage{From: from, To: time.Now()})
		}
	}()
	time.Sleep(time.Duration(p.delay.Load()))
	if p.isFailing.Load() {
		p.fail(w, r)
		return
	}
	answer := &statusWriter{ResponseWriter: w}
	p.store.ServeHTTP(answer, r)
	isServed = answer.status < http.StatusInternalServerError
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// fail answers in turn with 500, with 503, and by losing the answer to a request that was carried out.
func (p *Proxy) fail(w http.ResponseWriter, r *http.Request) {
	switch p.failed.Add(1) % 3 {
	case 0:
		http.Error(w, "<Error><Code>InternalError</Code></Error>", http.StatusInternalServerError)
	case 1:
		http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
	default:
		p.store.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
}

func (p *Proxy) close() {
	p.server.CloseClientConnections()
	p.server.Close()
}
