package deploy

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/deploy/charttest"
	"github.com/durableclause/durableclause/internal/testkit/ports"
)

// apiServer is a real kube-apiserver on etcd, on loopback. It has no controllers or nodes, so no pod starts.
type apiServer struct{ folder, kubeconfig string }

func startAPIServer(t *testing.T) apiServer {
	folder, token := t.TempDir(), rand.Text()
	write := func(name string, content []byte) string {
		path := filepath.Join(folder, name)
		must(t, os.WriteFile(path, content, 0o600))
		return path
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	encoded, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	signingKey := write("accounts.key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}))
	reserved := ports.Reserve(t, 3)
	store := fmt.Sprint("http://127.0.0.1:", reserved[0])
	peer := fmt.Sprint("http://127.0.0.1:", reserved[1])
	server := apiServer{folder: folder, kubeconfig: write("kubeconfig", fmt.Appendf(nil, `
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
current-context: test`, reserved[2], token))}

	server.start(t, "etcd", "--data-dir=etcd", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	exited := server.start(t, "kube-apiserver", "--etcd-servers="+store, "--cert-dir=.", fmt.Sprint("--secure-port=", reserved[2]),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--token-auth-file="+write("tokens.csv", []byte(token+",test,1,system:masters\n")), "--authorization-mode=RBAC",
		"--service-account-issuer=https://127.0.0.1", "--service-account-key-file="+signingKey, "--service-account-signing-key-file="+signingKey)
	for deadline := time.After(3 * time.Minute); ; {
		_, err := server.kubectl(t, "", "get", "--raw=/readyz")
		if err == nil {
			return server
		}
		select {
		case <-time.After(500 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		log, _ := os.ReadFile(filepath.Join(folder, "kube-apiserver.log"))
		t.Fatalf("kube-apiserver did not start: %v\n%s", err, log)
	}
}

func (s apiServer) start(t *testing.T, program string, args ...string) <-chan struct{} {
	command := exec.CommandContext(t.Context(), charttest.Program(t, program), args...)
	log, err := os.Create(filepath.Join(s.folder, program+".log"))
	must(t, err)
	defer log.Close()
	command.Dir = s.folder
	command.Env = []string{}
	command.Stdout = log
	command.Stderr = log
	must(t, command.Start())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = command.Wait() // It ends by being killed.
	}()
	t.Cleanup(func() { <-exited })
	return exited
}

func (s apiServer) kubectl(t *testing.T, input string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), charttest.Program(t, "kubectl"), args...)
	var stderr bytes.Buffer
	command.Env = []string{"HOME=" + s.folder, "KUBECONFIG=" + s.kubeconfig}
	command.Stdin = strings.NewReader(input)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %v: %w: %s", args, err, &stderr)
	}
	return string(output), nil
}
