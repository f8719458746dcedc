package provider

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

// dump records one exchange in two files. A nil dump records nothing.
type dump struct {
	access Access
	// stem is the files' path without its ending.
	stem     string
	address  string
	received bytes.Buffer
}

func (a Access) newDump(label string) *dump {
	if a.DumpDir == "" {
		return nil
	}
	name := fmt.Sprintf("%s-%.120s-%.4s", time.Now().UTC().Format("20060102T150405.000"), notInNames.ReplaceAllString(label, "_"), rand.Text())
	return &dump{access: a, stem: filepath.Join(a.DumpDir, name)}
}

// request is written at once, so that it is there to read while a call hangs. Its headers, which hold the key, are left out.
func (d *dump) request(address *url.URL, body []byte) {
	if d != nil {
		bare := *address
		bare.User = nil
		d.address = bare.String()
		d.write(".request.json", body)
	}
}

// response returns a body that records what is read from it.
func (d *dump) response(response *http.Response, body io.Reader) io.Reader {
	if d == nil {
		return body
	}
	fmt.Fprintf(&d.received, "%s\n", response.Status)
	_ = response.Header.WriteSubset(&d.received, map[string]bool{"Set-Cookie": true}) // A buffer takes all.
	d.received.WriteString("\n")
	return io.TeeReader(body, &d.received)
}

// close writes the response in one piece, so that a key is found wherever the network cut it.
func (d *dump) close() {
	if d != nil && d.address != "" {
		d.write(".response.txt", fmt.Appendf(nil, "POST %s\n%s", d.address, cmp.Or(d.received.String(), "No response came.\n")))
	}
}

func (d *dump) write(ending string, data []byte) {
	err := os.MkdirAll(d.access.DumpDir, 0o700)
	if err == nil {
		err = os.WriteFile(d.stem+ending, []byte(d.access.Redact(string(data))), 0o600)
	}
	if err != nil {
		slog.Warn("cannot write to the dump of model calls", "error", err)
	}
}
