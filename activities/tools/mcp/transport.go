package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/durableclause/durableclause/internal/process"
)

const (
	maxMessageBytes = 2 * MaxResultBytes
	maxTailBytes    = 2000
	// exitGrace is how long a server has to exit after its input ends.
	exitGrace = 2 * time.Second
)

// open returns a way to the server, and what to call when it is no longer used.
func (s Server) open(stderr *tail) (transport sdk.Transport, release func(), err error) {
	if err := s.Check(); err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrSettings, err)
	}
	if s.Command != "" {
		return s.start(stderr)
	}
	headers, err := expand(s.Headers)
	if err != nil {
		return nil, nil, err
	}
	endpoint, _ := url.Parse(s.URL) // Check has parsed it.
	client := &http.Client{Transport: headerTransport{endpoint: endpoint, headers: headers}}
	return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: 2}, func() {}, nil
}

// headerTransport adds a server's headers, and so talks to no other host.
type headerTransport struct {
	endpoint *url.URL
	headers  map[string]string
}

func (h headerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	noteCancellation(request)
	if request.URL.Scheme != h.endpoint.Scheme || request.URL.Host != h.endpoint.Host {
		return nil, fmt.Errorf("%w: url redirects to %s://%s", ErrSettings, request.URL.Scheme, request.URL.Host)
	}
	request = request.Clone(request.Context())
	for name, value := range h.headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, err
}

// start does not use the SDK's CommandTransport, which leaves a server's children behind (npx has one).
func (s Server) start(stderr *tail) (sdk.Transport, func(), error) {
	variables, err := expand(s.Env)
	if err != nil {
		return nil, nil, err
	}
	command := exec.Command(s.Command, s.Args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range variables {
		command.Env = append(command.Env, name+"="+value)
	}
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()
	command.Stdin = theirInput
	command.Stdout = theirOutput
	command.Stderr = stderr

	stop, err := startInGroup(command)
	if err != nil {
		return nil, nil, errors.Join(err, input.Close(), output.Close())
	}
	transport := &sdk.IOTransport{Reader: output, Writer: deadlineWriter{File: input, timeout: s.timeout()}, MaxLineLength: maxMessageBytes}
	return transport, func() {
		_ = input.Close()
		stop()
		_ = output.Close()
	}, nil
}

// startInGroup starts a command whose children die with it, and all with the worker.
func startInGroup(command *exec.Cmd) (stop func(), err error) {
	process.WithholdDescriptors()
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.WaitDelay = time.Second
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w: %w", ErrSettings, err)
	} else if err != nil {
		return nil, err
	}
	killGroup, err := process.KillOnExit(command.Process.Pid)
	if err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
		return nil, err
	}
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_ = command.Wait()
		killGroup()
	}()
	return func() {
		overdue := time.AfterFunc(exitGrace, func() { _ = command.Process.Kill() })
		defer overdue.Stop()
		<-gone
	}, nil
}

// deadlineWriter gives up on a server that has stopped reading, for which the SDK would wait forever.
type deadlineWriter struct {
	*os.File
	timeout time.Duration
}

func (w deadlineWriter) Write(data []byte) (int, error) {
	if err := w.SetWriteDeadline(time.Now().Add(w.timeout)); err != nil {
		return 0, err
	}
	return w.File.Write(data)
}

// tail keeps the last lines of an output. It keeps no line in part, as half a secret would escape redaction.
type tail struct {
	mu       sync.Mutex
	kept     []byte
	skipping bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	for len(t.kept) > maxTailBytes || t.skipping && len(t.kept) > 0 {
		_, rest, ended := bytes.Cut(t.kept, []byte("\n"))
		t.kept = rest
		t.skipping = !ended
	}
	return len(data), nil
}

func (t *tail) addTo(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if words := bytes.TrimSpace(t.kept); len(words) > 0 {
		return fmt.Errorf("%w; it last wrote: %s", err, words)
	}
	return err
}
