package stack

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/nats-io/nats.go"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestTheStackKnowsWhoIsCalling(t *testing.T) {
	w := e2e.NewWorld(t)
	submitted := w.Dcctl("submit", "--id", "first", w.Skill(`agent_main :- answer(hello).`)).Prints("hello")
	info := w.Stack()
	secret := string(info.Secret)

	w.Subtest("Temporal refuses every kind of call", func(w *e2e.World) {
		// Temporal gives a refused stream no code of its own.
		const refusal = "Request unauthorized."
		for _, method := range []string{
			"/temporal.api.workflowservice.v1.WorkflowService/GetSystemInfo",
			"/temporal.api.workflowservice.v1.WorkflowService/ListNamespaces",
			"/temporal.api.operatorservice.v1.OperatorService/ListClusters",
			"/temporal.server.api.adminservice.v1.AdminService/DescribeCluster",
			"/temporal.server.api.adminservice.v1.AdminService/StreamWorkflowReplicationMessages",
			"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
			"/grpc.health.v1.Health/Check",
			"/grpc.health.v1.Health/Watch",
		} {
			e2e.Equal(w, method+" without a secret", call(w, info.Temporal, method, "").Message(), refusal)
			e2e.Equal(w, method+" with a wrong one", call(w, info.Temporal, method, e2e.WrongSecret).Message(), refusal)
			e2e.Equal(w, method+" is refused with the secret", call(w, info.Temporal, method, secret).Message() == refusal, false)
		}
		w.With("TEMPORAL_ADDRESS="+info.Temporal).Dcctl("submit", "skill.dml").Exits(4, "dcctl status --env")
	})

	w.Subtest("NATS refuses", func(w *e2e.World) {
		for token, want := range map[string]error{"": nats.ErrAuthorization, e2e.WrongSecret: nats.ErrAuthorization, secret: nil} {
			conn, err := nats.Connect(info.NATS, nats.Token(token), nats.Timeout(e2e.Timeout))
			conn.Close()
			e2e.Equal(w, fmt.Sprintf("the error %v is %v", err, want), errors.Is(err, want), true)
		}
	})

	w.Subtest("the UI refuses", func(w *e2e.World) {
		run := w.Client().Temporal().GetWorkflow(w.Context(), "first", "").GetRunID()
		for path, holds := range map[string]string{
			"/":                                    "<html",
			"/api/v1/settings":                     "Codec",
			"/api/v1/namespaces/default/workflows": "first",
			"/api/v1/namespaces/default/workflows/first/run/" + run + "/history.json": "event_id",
		} {
			for _, shown := range []string{"", e2e.WrongSecret} {
				code, page := get(w, info.UI+path+"?token="+shown, shown)
				e2e.Equal(w, path+" without the secret", code, http.StatusUnauthorized)
				e2e.Equal(w, path+" says what to do", strings.Contains(page, "dcctl ui"), true)
			}
			_, page := get(w, info.UI+path, secret)
			e2e.Equal(w, path+" with the secret holds "+holds, strings.Contains(page, holds), true)
		}
	})

	w.Subtest("every other port needs a key that only the process has", func(w *e2e.World) {
		inner := slices.DeleteFunc(listeningAddresses(w), func(address string) bool {
			return address == info.Temporal || "http://"+address == info.UI || "nats://"+address == info.NATS
		})
		e2e.Equal(w, "the number of inner services", len(inner), 4)
		for _, address := range inner {
			for _, shown := range []string{"", e2e.WrongSecret, secret} {
				e2e.Equal(w, address+" without TLS", call(w, address, "/grpc.health.v1.Health/Check", shown).Code(), codes.Unavailable)
			}
			e2e.Equal(w, address+" without a certificate", handshake(w, address, &tls.Certificate{}), "remote error: tls: certificate required")
			e2e.Equal(w, address+" with another's", handshake(w, address, strangersCertificate(w)), "remote error: tls: unknown certificate authority")
		}
	})

	w.Subtest("Temporal's own workers still fire schedules", func(w *e2e.World) {
		temporal := w.Client().Temporal()
		schedule, err := temporal.ScheduleClient().Create(w.Context(), client.ScheduleOptions{
			ID: "often", Spec: client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: time.Second}}}, RemainingActions: 1,
			Action: &client.ScheduleWorkflowAction{Workflow: api.RunName, TaskQueue: "unserved"},
		})
		w.Must(err)
		w.Until("the schedule to fire", func() bool {
			described, err := schedule.Describe(w.Context())
			if err != nil || len(described.Info.RecentActions) == 0 {
				return false
			}
			w.Must(temporal.TerminateWorkflow(w.Context(), described.Info.RecentActions[0].StartWorkflowResult.WorkflowID, "", ""))
			return true
		})
	})

	w.Subtest("dcctl works in a shell that has the variables", func(w *e2e.World) {
		script := w.Dcctl("status", "--env").Exits(0).Stdout + "env"
		variables, err := (&exec.Cmd{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: []string{}}).Output()
		w.Must(err)
		shell := w.With(strings.Split(strings.TrimSpace(string(variables)), "\n")...)
		shell.With("DCCTL_HOME="+w.TempDir()).Dcctl("result", "first").Prints("hello")
		shell.Dcctl("ui").Exits(0)

		queue := shell.With("DCCTL_TASK_QUEUE=other")
		worker := queue.Command("worker")
		w.Must(worker.Start())
		queue.Dcctl("submit", "skill.dml").Prints("hello")
		w.Must(worker.Process.Signal(syscall.SIGTERM))
		w.Must(worker.Wait())

		shell.Dcctl("down").Exits(0, "stopped")
		shell.Dcctl("status", "--env").Exits(4, "dcctl up")
		shell.Dcctl("submit", "skill.dml").Exits(0, "Starting").Prints("hello")
	})

	w.Subtest("the secret lasts, and is in one private file", func(w *e2e.World) {
		e2e.Equal(w, "the secret is the same after a restart", w.Stack().Secret.Matches(secret), true)
		data := string(stack.FolderIn(w.Home))
		stat, err := os.Stat(filepath.Join(data, "secret"))
		w.Must(err)
		e2e.Equal(w, "its mode", stat.Mode().Perm(), 0o600)
		texts := map[string]string{
			"submit": submitted.Stderr, "up": w.Dcctl("up").Exits(0).Stderr,
			"status": w.Dcctl("status").Exits(0).Stdout, "status --json": w.Dcctl("status", "--json").Exits(0).Stdout,
		}
		for _, name := range []string{"stack.json", "stack.log"} {
			content, err := os.ReadFile(filepath.Join(data, name))
			w.Must(err)
			texts[name] = string(content)
		}
		for name, text := range texts {
			e2e.Equal(w, name+" shows the secret", strings.Contains(text, secret), false)
		}
	})
}

// call returns the status of the first answer to an empty request. It suits unary and streaming methods alike.
func call(w *e2e.World, address, method, secret string) *status.Status {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	w.Must(err)
	defer conn.Close()
	ctx, cancel := context.WithTimeout(w.Context(), e2e.Timeout)
	defer cancel()
	if secret != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+secret)
	}
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return status.Convert(err)
	}
	_ = stream.SendMsg(&emptypb.Empty{}) // A refusal shows in what is received.
	return status.Convert(stream.RecvMsg(&emptypb.Empty{}))
}

func get(w *e2e.World, url, secret string) (code int, page string) {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, url, nil)
	w.Must(err)
	if secret != "" {
		request.Header.Set("Authorization", "Bearer "+secret)
	}
	response, err := http.DefaultClient.Do(request)
	w.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.Must(err)
	return response.StatusCode, string(body)
}

// handshake returns the error that ends a TLS connection. In TLS 1.3 a refusal arrives with the first read.
func handshake(w *e2e.World, address string, certificate *tls.Certificate) string {
	conn, err := tls.Dial("tcp", address, &tls.Config{
		InsecureSkipVerify: true, NextProtos: []string{"h2"},
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certificate, nil },
	})
	w.Must(err)
	defer conn.Close()
	_, err = conn.Read(make([]byte, 1))
	return fmt.Sprint(err)
}

func strangersCertificate(w *e2e.World) *tls.Certificate {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	w.Must(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	w.Must(err)
	return &tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: private}
}

func TestTheUIInABrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("this needs chromium on the PATH")
	}
	w := e2e.NewWorld(t)
	// The answer is too long for a history to hold, so the page shows it only through the codec.
	const words = "seen in the browser"
	w.Dcctl("submit", "--id", "shown", w.Skill(`agent_main(Text) :- answer(Text).`), strings.Repeat(words+" ", 300)).Exits(0)
	plainLink := w.Stack().UI + "/namespaces/default/workflows/shown"

	profile := t.TempDir()
	shows := func(what, link, text string) {
		t.Helper()
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.UserDataDir(profile),
			chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
		ctx, stop := chromedp.NewExecAllocator(t.Context(), options...)
		defer stop()
		browser, cancel := chromedp.NewContext(ctx)
		defer cancel()
		w.Must(chromedp.Do(browser, chromedp.Navigate(link)))
		w.Until(fmt.Sprintf("%s to show %q", what, text), func() bool {
			// A page cannot be read while it redirects.
			page, err := chromedp.Run(browser, chromedp.Evaluate[string]("document.documentElement.outerHTML"))
			return err == nil && strings.Contains(page, text)
		})
		// Closing it in good order saves its cookies.
		w.Must(chromedp.Cancel(browser))
	}
	shows("a plain link", plainLink, "dcctl ui")
	shows("a link with a wrong secret", plainLink+"?token="+e2e.WrongSecret, "dcctl ui")
	shows("what dcctl ui opens", "file:"+strings.NewReplacer("#", "%23", "?", "%3F").Replace(openedBy(w, "ui", "shown")), words)
	shows("a plain link, once signed in", plainLink, words)
	profile = t.TempDir()
	shows("the link that dcctl ui prints", strings.TrimSpace(w.Dcctl("ui", "shown").Exits(0).Stdout), words)
}

// openedBy returns the private file that a command on a terminal asks the desktop to open.
func openedBy(w *e2e.World, args ...string) (path string) {
	for _, opener := range []string{"xdg-open", "open"} {
		w.WriteFile("bin/"+opener, "#!/bin/sh\necho \"$@\" >\"$HOME/opened\"\n")
		w.Must(os.Chmod(filepath.Join(w.Dir, "bin", opener), 0o700))
	}
	desktop := w.With("DISPLAY=:0", "PATH="+filepath.Join(w.Dir, "bin")).OnTerminal(args...)
	w.Until("the desktop to be asked", func() bool {
		line, _ := os.ReadFile(filepath.Join(w.Dir, "opened"))
		path = strings.TrimSpace(string(line))
		return path != ""
	})
	desktop.Exits(0)
	stat, err := os.Stat(path)
	w.Must(err)
	e2e.Equal(w, "the mode of the opened file", stat.Mode().Perm(), 0o600)
	return path
}
