package cluster

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/workflows/notify"
)

// behindTLS returns the address of a proxy that ends TLS in front of the world's Temporal.
func behindTLS(w *e2e.World, config *tls.Config) string {
	config.NextProtos = []string{"h2"}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	w.Must(err)
	w.Cleanup(func() { _ = listener.Close() })
	temporal := w.Stack().Temporal
	relay := func(outer net.Conn) {
		defer outer.Close()
		inner, err := net.Dial("tcp", temporal)
		if err != nil {
			return
		}
		go func() {
			defer inner.Close()
			_, _ = io.Copy(inner, outer) // Either side may hang up.
		}()
		_, _ = io.Copy(outer, inner)
	}
	go func() {
		for outer, err := listener.Accept(); err == nil; outer, err = listener.Accept() {
			go relay(outer)
		}
	}()
	return listener.Addr().String()
}

func TestATeamsTemporal(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dcctl("up").Exits(0)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
	const thinks = `agent_main :- task("Think. Store it in Text.", string(Text)), answer(Text).`
	secret := string(w.Stack().Secret)
	authority := w.Certify("authority", nil)
	client := w.Certify("client", &authority)
	plain := behindTLS(w, serverTLS(w, authority, false))
	mutual := behindTLS(w, serverTLS(w, authority, true))
	home := t.TempDir()
	away := w.With("DCCTL_HOME="+home, "DCCTL_BLOBS="+stack.FolderIn(w.Home).Blobs())

	w.Subtest("TLS and an API key", func(w *e2e.World) {
		shell := w.With(away.Env...).With("TEMPORAL_ADDRESS="+plain, "TEMPORAL_API_KEY="+secret)
		shell.Dcctl("list").Exits(4, plain+" (from TEMPORAL_ADDRESS)", "unknown authority")
		shell = shell.With("TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + authority.CertFile)
		shell.Dcctl("submit", w.Skill(thinks)).Prints("thought")
		refused := shell.With("TEMPORAL_API_KEY="+e2e.WrongSecret).Dcctl("list").Exits(4, "unauthorized")
		e2e.Equal(w, "the key is printed", strings.Contains(refused.Stderr, e2e.WrongSecret), false)
		shell.With("TEMPORAL_TLS_SERVER_CA_CERT_PATH=absent.pem").Dcctl("list").Exits(2, "TEMPORAL_TLS_", "absent.pem")
		shell.With("TEMPORAL_ADDRESS="+mutual).Dcctl("list").Exits(4, mutual)
	})

	w.Subtest("mutual TLS from a profile", func(w *e2e.World) {
		file := filepath.Join(w.Dir, w.WriteFile("temporal.toml", fmt.Sprintf(
			"[profile.team]\naddress = %q\napi_key = %q\n[profile.team.tls]\nserver_ca_cert_path = %q\nclient_cert_path = %q\nclient_key_path = %q\n",
			mutual, secret, authority.CertFile, client.CertFile, client.KeyFile)))
		shell := w.With(away.Env...).With("TEMPORAL_CONFIG_FILE="+file, "TEMPORAL_PROFILE=team", "DCCTL_TASK_QUEUE=profiled")
		shell.StartWorker()
		shell.Dcctl("submit", w.Skill(thinks)).Prints("thought")
		w.RequireMentions("status", shell.Dcctl("status").Exits(0).Stdout, "is not running", mutual+" (from the profile team of "+file+")")
	})

	w.Subtest("a folder is refused for a Temporal on another machine", func(w *e2e.World) {
		remote := listenOffLoopback(w)
		shell := w.With("DCCTL_HOME="+home, "TEMPORAL_ADDRESS="+remote)
		for _, args := range [][]string{{"submit", w.Skill(thinks)}, {"worker"}} {
			shell.Dcctl(args...).Exits(2, remote+" (from TEMPORAL_ADDRESS) is on another machine", "s3://", "DCCTL_BLOBS_SHARED=true")
		}
		shell.Doctor(1, map[string]string{"blob store": "FAIL another machine"})
	})

	w.Subtest("and for workers on another machine, behind a forwarded port", func(w *e2e.World) {
		shell, local := w.AsCluster("forwarded"), w.Client()
		elsewhere := worker.New(local.Temporal(), "forwarded", worker.Options{Identity: "7@pod-7@forwarded"})
		elsewhere.RegisterWorkflow(notify.Notify)
		w.Must(elsewhere.Start())
		defer elsewhere.Stop()
		w.Until("the refusal", func() bool { return shell.Dcctl("submit", "--detach", w.Skill(thinks)).Code != 0 })
		shell.Dcctl("submit", "--detach", w.Skill(thinks)).Exits(2, "on another machine, pod-7", "DCCTL_BLOBS_SHARED=true")
		shell.With("DCCTL_BLOBS_SHARED=true").Dcctl("submit", "--detach", w.Skill(thinks)).Exits(0)
	})

	w.Subtest("work is accepted without a worker, and says so", func(w *e2e.World) {
		const nobody = "no worker is listening on the task queue lonely"
		failed := w.Start(`agent_main :- task("Think. Store it in Text.", string(_Text)), fail.`)
		w.Dcctl("result", failed).Exits(1)
		shell := w.AsCluster("lonely")
		id := strings.TrimSpace(shell.Dcctl("submit", "--detach", w.Skill(thinks)).Exits(0, nobody).Stdout)
		shell.Dcctl("retry", failed, "--detach").Exits(0, nobody)
		shell.Dcctl("fork", failed, "--detach").Exits(0, nobody)
		shell.Batch("rows", `agent_main(Text) :- answer(Text).`, "Text\na\n", "--detach").Exits(0, nobody)
		shell.Dcctl("schedule", "create", "daily", w.Skill(thinks), "--every=24h").Exits(0, nobody)
		shell.Dcctl("show", id).Exits(4, "no worker with the role workflows is listening on the task queue lonely")

		shell.StartWorker("DCCTL_ROLES=workflows,tools")
		shell.Dcctl("submit", w.Skill(`agent_main :- answer(done).`)).Prints("done")
		e2e.Equal(w, "the note for a skill that needs no model", shell.Dcctl("submit", "--detach", "skill.dml").Exits(0).Stderr, "")
		shell.Dcctl("submit", "--detach", w.Skill(thinks)).Exits(0, "no worker with the role model", "--roles model")
		shell.Doctor(1, map[string]string{"workers": "FAIL none with the role model"})
		shell.StartWorker("DCCTL_ROLES=model")
		shell.Dcctl("result", id).Prints("thought")
	})
}

// listenOffLoopback returns an address of the test's own that dcctl takes for another machine's. Nothing answers there.
func listenOffLoopback(w *e2e.World) string {
	addresses, err := net.InterfaceAddrs()
	w.Must(err)
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			listener, err := net.Listen("tcp", net.JoinHostPort(network.IP.String(), "0"))
			w.Must(err)
			w.Cleanup(func() { listener.Close() })
			return listener.Addr().String()
		}
	}
	if os.Getenv("CI") == "" {
		w.Skip("this test needs a network address besides loopback")
	}
	w.Fatal("the machine has no network address besides loopback")
	return ""
}
