package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/workflows"
)

// behindTLS returns the address of a proxy that ends TLS in front of the world's Temporal.
func (w *world) behindTLS(config *tls.Config) string {
	config.NextProtos = []string{"h2"}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	w.must(err)
	w.Cleanup(func() { _ = listener.Close() })
	temporal := w.stack().Temporal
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
	w := newWorld(t)
	w.dcctl("up").exits(0)
	w.model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
	const thinks = `agent_main :- task("Think. Store it in Text.", string(Text)), answer(Text).`
	secret := string(w.stack().Secret)
	authority := w.certify("authority", nil)
	client := w.certify("client", &authority)
	plain := w.behindTLS(w.serverTLS(authority, false))
	mutual := w.behindTLS(w.serverTLS(authority, true))
	home := t.TempDir()
	away := w.with("DCCTL_HOME="+home, "DCCTL_BLOBS="+stack.FolderIn(w.home).Blobs())

	w.run("TLS and an API key", func(w *world) {
		shell := w.with(away.env...).with("TEMPORAL_ADDRESS="+plain, "TEMPORAL_API_KEY="+secret)
		shell.dcctl("list").exits(4, plain+" (from TEMPORAL_ADDRESS)", "unknown authority")
		shell = shell.with("TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + authority.certFile)
		shell.dcctl("submit", w.skill(thinks)).prints("thought")
		refused := shell.with("TEMPORAL_API_KEY="+wrongSecret).dcctl("list").exits(4, "unauthorized")
		equal(w, "the key is printed", strings.Contains(refused.stderr, wrongSecret), false)
		shell.with("TEMPORAL_TLS_SERVER_CA_CERT_PATH=absent.pem").dcctl("list").exits(2, "TEMPORAL_TLS_", "absent.pem")
		shell.with("TEMPORAL_ADDRESS="+mutual).dcctl("list").exits(4, mutual)
	})

	w.run("mutual TLS from a profile", func(w *world) {
		file := filepath.Join(w.dir, w.file("temporal.toml", fmt.Sprintf(
			"[profile.team]\naddress = %q\napi_key = %q\n[profile.team.tls]\nserver_ca_cert_path = %q\nclient_cert_path = %q\nclient_key_path = %q\n",
			mutual, secret, authority.certFile, client.certFile, client.keyFile)))
		shell := w.with(away.env...).with("TEMPORAL_CONFIG_FILE="+file, "TEMPORAL_PROFILE=team", "DCCTL_TASK_QUEUE=profiled")
		shell.join()
		shell.dcctl("submit", w.skill(thinks)).prints("thought")
		w.requireMentions("status", shell.dcctl("status").exits(0).stdout, "is not running", mutual+" (from the profile team of "+file+")")
	})

	w.run("a folder is refused for a Temporal on another machine", func(w *world) {
		// It is refused before any name is looked up.
		shell := w.with("DCCTL_HOME="+home, "TEMPORAL_ADDRESS=temporal.invalid:7233")
		for _, args := range [][]string{{"submit", w.skill(thinks)}, {"worker"}} {
			shell.dcctl(args...).exits(2, "temporal.invalid:7233 (from TEMPORAL_ADDRESS) is on another machine", "s3://", "DCCTL_BLOBS_SHARED=true")
		}
		shell.doctor(1, map[string]string{"blob store": "FAIL another machine"})
	})

	w.run("and for workers on another machine, behind a forwarded port", func(w *world) {
		shell, local := w.fleet("forwarded"), w.client()
		elsewhere := worker.New(local.Temporal(), "forwarded", worker.Options{Identity: "7@pod-7@forwarded"})
		elsewhere.RegisterWorkflow(workflows.Notify)
		w.must(elsewhere.Start())
		defer elsewhere.Stop()
		w.until("the refusal", func() bool { return shell.dcctl("submit", "--detach", w.skill(thinks)).code != 0 })
		shell.dcctl("submit", "--detach", w.skill(thinks)).exits(2, "on another machine, pod-7", "DCCTL_BLOBS_SHARED=true")
		shell.with("DCCTL_BLOBS_SHARED=true").dcctl("submit", "--detach", w.skill(thinks)).exits(0)
	})

	w.run("work is accepted without a worker, and says so", func(w *world) {
		const nobody = "no worker is listening on the task queue lonely"
		failed := w.start(`agent_main :- task("Think. Store it in Text.", string(_Text)), fail.`)
		w.dcctl("result", failed).exits(1)
		shell := w.fleet("lonely")
		id := strings.TrimSpace(shell.dcctl("submit", "--detach", w.skill(thinks)).exits(0, nobody).stdout)
		shell.dcctl("retry", failed, "--detach").exits(0, nobody)
		shell.dcctl("fork", failed, "--detach").exits(0, nobody)
		shell.batch("rows", `agent_main(Text) :- answer(Text).`, "Text\na\n", "--detach").exits(0, nobody)
		shell.dcctl("schedule", "create", "daily", w.skill(thinks), "--every=24h").exits(0, nobody)
		shell.dcctl("show", id).exits(4, "no worker with the role workflows is listening on the task queue lonely")

		shell.join("DCCTL_ROLES=workflows,tools")
		shell.dcctl("submit", w.skill(`agent_main :- answer(done).`)).prints("done")
		equal(w, "the note for a skill that needs no model", shell.dcctl("submit", "--detach", "skill.dml").exits(0).stderr, "")
		shell.dcctl("submit", "--detach", w.skill(thinks)).exits(0, "no worker with the role model", "--roles model")
		shell.doctor(1, map[string]string{"workers": "FAIL none with the role model"})
		shell.join("DCCTL_ROLES=model")
		shell.dcctl("result", id).prints("thought")
	})
}
