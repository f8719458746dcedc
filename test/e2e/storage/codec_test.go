package storage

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

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

var codecAddress = regexp.MustCompile(`at (https?://\S+)\n`)

// startCodec returns the endpoint's address, and what reads its log.
func startCodec(w *e2e.World, args ...string) (address string, logged func() string) {
	command := w.Command(append([]string{"codec", "--listen", "127.0.0.1:0"}, args...)...)
	log, err := os.Create(filepath.Join(w.TempDir(), "log"))
	w.Must(err)
	defer log.Close()
	command.Stderr = log
	w.Must(command.Start())
	w.Cleanup(func() {
		w.Must(command.Process.Signal(syscall.SIGTERM))
		w.Must(command.Wait())
	})
	logged = func() string {
		data, err := os.ReadFile(log.Name())
		w.Must(err)
		return string(data)
	}
	w.Until("the codec to listen", func() bool { return codecAddress.MatchString(logged()) })
	return codecAddress.FindStringSubmatch(logged())[1], logged
}

func needs(w *e2e.World, program string) string {
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "" {
		w.Skip("this needs " + program + " on the PATH")
	}
	w.Must(err)
	return path
}

func TestTheCodecShowsEncryptedRuns(t *testing.T) {
	w := e2e.NewWorld(t)
	w = w.With(keysVariable(newKey(w)))
	// The input is small enough for the history, and the answer is in the blob store.
	const argument, answer = "asked in private", "ASKED IN PRIVATE"
	w.Dcctl("submit", "--id", "shown", w.Skill(`agent_main(Text) :- string_upper(Text, Up), format(string(Long), "~w~*c", [Up, 2000, 0'.]), answer(Long).`), argument).Exits(0)
	w.Dcctl("codec").Exits(2, "DCCTL_CODEC_TOKEN")
	// The page of the local UI holds this as its access token.
	token := string(w.Stack().Secret.For("changes through the UI"))
	serving := w.With("DCCTL_CODEC_TOKEN="+token, "DCCTL_CODEC_ORIGINS=https://other.example,"+w.Stack().UI)

	w.Subtest("to the temporal command", func(w *e2e.World) {
		endpoint, _ := startCodec(w.With(serving.Env...))
		command := exec.CommandContext(w.Context(), needs(w, "temporal"), "workflow", "show", "--workflow-id", "shown", "--detailed")
		command.Env = w.With(w.Stack().Variables()...).With("TEMPORAL_CODEC_ENDPOINT="+endpoint, "TEMPORAL_CODEC_AUTH=Bearer "+token).Env
		out, err := command.CombinedOutput()
		w.RequireMentions("the history", string(out), argument, answer)
		w.Must(err)
	})

	w.Subtest("to a browser", func(w *e2e.World) {
		certificate := w.Certify("codec", new(w.Certify("authority", nil)))
		endpoint, logged := startCodec(w.With(serving.Env...), "--tls-cert", certificate.CertFile, "--tls-key", certificate.KeyFile)
		ctx, stop := chromedp.NewExecAllocator(w.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(needs(w, "chromium")),
			chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
		defer stop()
		browser, cancel := chromedp.NewContext(ctx)
		defer cancel()
		showsRun := func(link string) {
			w.Must(chromedp.Do(browser, chromedp.Navigate(link)))
			w.Until("the page to show the run", func() bool {
				// A page cannot be read while it redirects.
				page, err := chromedp.Run(browser, chromedp.Evaluate[string]("document.documentElement.outerHTML"))
				return err == nil && strings.Contains(page, argument) && strings.Contains(page, answer)
			})
		}
		showsRun(strings.TrimSpace(w.Dcctl("ui", "shown").Exits(0).Stdout))
		e2e.Equal(w, "the local UI has called the endpoint", strings.Contains(logged(), "translating"), false)

		// These are what the UI's form for a codec server sets.
		_, err := chromedp.Run(browser, chromedp.Evaluate[string](fmt.Sprintf(
			`Object.assign(localStorage, {endpoint: '%q', passAccessToken: true, overrideRemoteCodecConfiguration: true}).endpoint`, endpoint)))
		w.Must(err)
		showsRun(w.Stack().UI + "/namespaces/default/workflows/shown")
		w.RequireMentions("the endpoint's log", logged(), "translating payloads")
	})
}
