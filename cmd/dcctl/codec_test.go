package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
)

var codecAddress = regexp.MustCompile(`at (https?://\S+)\n`)

// startCodec returns the endpoint's address, and what reads its log.
func (w *world) startCodec(args ...string) (address string, logged func() string) {
	command := w.command(append([]string{"codec", "--listen", "127.0.0.1:0"}, args...)...)
	log, err := os.Create(filepath.Join(w.TempDir(), "log"))
	w.must(err)
	defer log.Close()
	command.Stderr = log
	w.must(command.Start())
	w.Cleanup(func() {
		w.must(command.Process.Signal(syscall.SIGTERM))
		w.must(command.Wait())
	})
	logged = func() string {
		data, err := os.ReadFile(log.Name())
		w.must(err)
		return string(data)
	}
	w.until("the codec to listen", func() bool { return codecAddress.MatchString(logged()) })
	return codecAddress.FindStringSubmatch(logged())[1], logged
}

func (w *world) needs(program string) string {
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "" {
		w.Skip("this needs " + program + " on the PATH")
	}
	w.must(err)
	return path
}

func TestTheCodecShowsEncryptedRuns(t *testing.T) {
	w := newWorld(t)
	w = w.with(keysVariable(w.newKey()))
	// The input is small enough for the history, and the answer is in the blob store.
	const argument, answer = "asked in private", "ASKED IN PRIVATE"
	w.dcctl("submit", "--id", "shown", w.skill(`agent_main(Text) :- string_upper(Text, Up), format(string(Long), "~w~*c", [Up, 2000, 0'.]), answer(Long).`), argument).exits(0)
	w.dcctl("codec").exits(2, "DCCTL_CODEC_TOKEN")
	// The page of the local UI holds this as its access token.
	token := string(w.stack().Secret.For("changes through the UI"))
	serving := w.with("DCCTL_CODEC_TOKEN="+token, "DCCTL_CODEC_ORIGINS=https://other.example,"+w.stack().UI)

	w.run("to the temporal command", func(w *world) {
		endpoint, _ := w.with(serving.env...).startCodec()
		command := exec.CommandContext(w.Context(), w.needs("temporal"), "workflow", "show", "--workflow-id", "shown", "--detailed")
		command.Env = w.with(w.stack().Variables()...).with("TEMPORAL_CODEC_ENDPOINT="+endpoint, "TEMPORAL_CODEC_AUTH=Bearer "+token).env
		out, err := command.CombinedOutput()
		w.requireMentions("the history", string(out), argument, answer)
		w.must(err)
	})

	w.run("to a browser", func(w *world) {
		certificate := w.certify("codec", new(w.certify("authority", nil)))
		endpoint, logged := w.with(serving.env...).startCodec("--tls-cert", certificate.certFile, "--tls-key", certificate.keyFile)
		ctx, stop := chromedp.NewExecAllocator(w.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(w.needs("chromium")),
			chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
		defer stop()
		browser, cancel := chromedp.NewContext(ctx)
		defer cancel()
		showsRun := func(link string) {
			w.must(chromedp.Do(browser, chromedp.Navigate(link)))
			w.until("the page to show the run", func() bool {
				// A page cannot be read while it redirects.
				page, err := chromedp.Run(browser, chromedp.Evaluate[string]("document.documentElement.outerHTML"))
				return err == nil && strings.Contains(page, argument) && strings.Contains(page, answer)
			})
		}
		showsRun(strings.TrimSpace(w.dcctl("ui", "shown").exits(0).stdout))
		equal(w, "the local UI has called the endpoint", strings.Contains(logged(), "translating"), false)

		// These are what the UI's form for a codec server sets.
		_, err := chromedp.Run(browser, chromedp.Evaluate[string](fmt.Sprintf(
			`Object.assign(localStorage, {endpoint: '%q', passAccessToken: true, overrideRemoteCodecConfiguration: true}).endpoint`, endpoint)))
		w.must(err)
		showsRun(w.stack().UI + "/namespaces/default/workflows/shown")
		w.requireMentions("the endpoint's log", logged(), "translating payloads")
	})
}
