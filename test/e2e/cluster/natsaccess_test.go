package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func startGuardedNATS(w *e2e.World, options *natsserver.Options) string {
	options.Host = "127.0.0.1"
	options.Port = natsserver.RANDOM_PORT
	options.JetStream = true
	options.StoreDir = w.TempDir()
	options.NoSigs = true
	options.JetStreamMaxStore = 2 << 30
	server, err := natsserver.NewServer(options)
	w.Must(err)
	server.Start()
	if !server.ReadyForConnections(e2e.Timeout) {
		w.Fatal("NATS did not start")
	}
	w.Cleanup(server.Shutdown)
	return server.ClientURL()
}

type natsIdentity struct {
	nkeys.KeyPair
	public string
	seed   []byte
}

func newIdentity(w *e2e.World, create func() (nkeys.KeyPair, error)) (id natsIdentity) {
	var err error
	id.KeyPair, err = create()
	w.Must(err)
	id.public, err = id.PublicKey()
	w.Must(err)
	id.seed, err = id.Seed()
	w.Must(err)
	return id
}

// operatorMode returns a server's options that trust a new operator, and the credentials file of one of its users.
func operatorMode(w *e2e.World, name string) (*natsserver.Options, string) {
	operator := newIdentity(w, nkeys.CreateOperator)
	system := newIdentity(w, nkeys.CreateAccount)
	account := newIdentity(w, nkeys.CreateAccount)
	accounts := &natsserver.MemAccResolver{}
	for _, public := range []string{system.public, account.public} {
		claims := jwt.NewAccountClaims(public)
		if public == account.public {
			claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, Streams: -1, Consumer: -1}
		}
		signed, err := claims.Encode(operator)
		w.Must(err)
		w.Must(accounts.Store(public, signed))
	}
	user := newIdentity(w, nkeys.CreateUser)
	signed, err := jwt.NewUserClaims(user.public).Encode(account)
	w.Must(err)
	file, err := jwt.FormatUserConfig(signed, user.seed)
	w.Must(err)
	return &natsserver.Options{TrustedKeys: []string{operator.public}, AccountResolver: accounts, SystemAccount: system.public},
		filepath.Join(w.Dir, w.WriteFile(name, strings.ReplaceAll(string(file), "\n", "\r\n")))
}

func TestATeamsNATS(t *testing.T) {
	w := e2e.NewWorld(t)
	const right, wrong = "right-3f9a1c", "wrong-77b2e0"
	authority := w.Certify("authority", nil)
	client := w.Certify("client", &authority)
	user := newIdentity(w, nkeys.CreateUser)
	stranger := newIdentity(w, nkeys.CreateUser)
	operated, creds := operatorMode(w, "user.creds")
	_, strangersCreds := operatorMode(w, "stranger.creds")
	withPassword := startGuardedNATS(w, &natsserver.Options{Username: "ada", Password: right, TLSConfig: serverTLS(w, authority, true), TLSVerify: true, TLSTimeout: 60})
	withToken := startGuardedNATS(w, &natsserver.Options{Authorization: right})
	withSeed := startGuardedNATS(w, &natsserver.Options{Nkeys: []*natsserver.NkeyUser{{Nkey: user.public}}})
	withCreds := startGuardedNATS(w, operated)
	all := []string{"NATS_URL=" + withPassword, "NATS_USER=ada", "NATS_PASSWORD=" + right, "NATS_CA=" + authority.CertFile, "NATS_CERT=" + client.CertFile, "NATS_KEY=" + client.KeyFile}
	// Without a model, and with the stack's own worker, doctor has little else to do.
	team := w.AsCluster("dml").With("OPENAI_API_KEY=", "OPENAI_BASE_URL=", "DCCTL_MODEL=")

	w.Subtest("doctor says which credentials work", func(w *e2e.World) {
		for _, c := range []struct {
			want string
			env  []string
		}{
			{"ok", all},
			{"FAIL uthorization", append(all[:6:6], "NATS_PASSWORD="+wrong)},
			{"FAIL unknown authority", append(all[:6:6], "NATS_CA=")},
			{"FAIL set together", append(all[:6:6], "NATS_KEY=")},
			{"ok", []string{"NATS_URL=" + withToken, "NATS_TOKEN=" + right}},
			{"FAIL NATS_URL is not an address", []string{"NATS_URL=nats://ada:" + wrong + "%zz@127.0.0.1:x"}},
			{"ok", []string{"NATS_URL=" + withSeed, "NATS_NKEY=" + w.WriteFile("user.nk", string(user.seed)+"\r\n")}},
			{"FAIL NATS_NKEY must name a file", []string{"NATS_URL=" + withSeed, "NATS_NKEY=" + string(stranger.seed)}},
			{"ok", []string{"NATS_URL=" + withCreds, "NATS_CREDS=" + creds}},
			{"FAIL uthorization", []string{"NATS_URL=" + withCreds, "NATS_CREDS=" + strangersCreds}},
		} {
			printed := w.With(team.Env...).With(c.env...).Doctor(1, map[string]string{"nats": c.want})
			for _, secret := range []string{right, wrong, string(stranger.seed)} {
				e2e.Equal(w, "a secret is printed", strings.Contains(printed, secret), false)
			}
		}
	})

	const skill = `agent_main :- task("Think. Store it in Text.", string(Text)), answer(Text).`
	w.Subtest("a worker and a watcher use them", func(w *e2e.World) {
		w.Model.Use(modeltest.InTurn(modeltest.Fail(503, "", "overloaded", "Retry-After", "0"), modeltest.Finish(`"Text":"thought"`)))
		shell := w.AsCluster("right").With(all...)
		shell.StartWorker()
		id := shell.Start(skill)
		shell.Dcctl("result", id).Prints("thought")
		w.RequireMentions("what only NATS has", e2e.Contents(shell.Events(id), event.Retry), "overloaded")
	})

	w.Subtest("wrong ones are logged, and stall nothing", func(w *e2e.World) {
		w.Model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
		shell := w.AsCluster("wrong").With("NATS_URL="+withToken, "NATS_TOKEN="+wrong)
		worker := shell.StartWorker()
		shell.Dcctl("submit", w.Skill(skill)).Prints("thought")
		worker.Stop()
		log, err := os.ReadFile(worker.LogFile)
		w.Must(err)
		w.RequireMentions("the log", strings.ToLower(string(log)), "authorization violation")
		e2e.Equal(w, "the warnings", len(worker.Logged("NATS cannot be used; runs go on, and their events follow when it can")), 1)
		e2e.Equal(w, "the log has the token", strings.Contains(string(log), wrong), false)
	})
}
