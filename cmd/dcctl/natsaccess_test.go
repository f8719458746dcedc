package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func (w *world) startGuardedNATS(options *natsserver.Options) string {
	options.Host = "127.0.0.1"
	options.Port = natsserver.RANDOM_PORT
	options.JetStream = true
	options.StoreDir = w.TempDir()
	options.NoSigs = true
	options.JetStreamMaxStore = 2 << 30
	server, err := natsserver.NewServer(options)
	w.must(err)
	server.Start()
	if !server.ReadyForConnections(patience) {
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

func (w *world) newIdentity(create func() (nkeys.KeyPair, error)) (id natsIdentity) {
	var err error
	id.KeyPair, err = create()
	w.must(err)
	id.public, err = id.PublicKey()
	w.must(err)
	id.seed, err = id.Seed()
	w.must(err)
	return id
}

// operated returns a server's options that trust a new operator, and the credentials file of one of its users.
func (w *world) operated(name string) (*natsserver.Options, string) {
	operator := w.newIdentity(nkeys.CreateOperator)
	system := w.newIdentity(nkeys.CreateAccount)
	account := w.newIdentity(nkeys.CreateAccount)
	accounts := &natsserver.MemAccResolver{}
	for _, public := range []string{system.public, account.public} {
		claims := jwt.NewAccountClaims(public)
		if public == account.public {
			claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, Streams: -1, Consumer: -1}
		}
		signed, err := claims.Encode(operator)
		w.must(err)
		w.must(accounts.Store(public, signed))
	}
	user := w.newIdentity(nkeys.CreateUser)
	signed, err := jwt.NewUserClaims(user.public).Encode(account)
	w.must(err)
	file, err := jwt.FormatUserConfig(signed, user.seed)
	w.must(err)
	return &natsserver.Options{TrustedKeys: []string{operator.public}, AccountResolver: accounts, SystemAccount: system.public},
		filepath.Join(w.dir, w.file(name, strings.ReplaceAll(string(file), "\n", "\r\n")))
}

func TestATeamsNATS(t *testing.T) {
	w := newWorld(t)
	const right, wrong = "right-3f9a1c", "wrong-77b2e0"
	authority := w.certify("authority", nil)
	client := w.certify("client", &authority)
	user := w.newIdentity(nkeys.CreateUser)
	stranger := w.newIdentity(nkeys.CreateUser)
	operated, creds := w.operated("user.creds")
	_, strangersCreds := w.operated("stranger.creds")
	withPassword := w.startGuardedNATS(&natsserver.Options{Username: "ada", Password: right, TLSConfig: w.serverTLS(authority, true), TLSVerify: true, TLSTimeout: 60})
	withToken := w.startGuardedNATS(&natsserver.Options{Authorization: right})
	withSeed := w.startGuardedNATS(&natsserver.Options{Nkeys: []*natsserver.NkeyUser{{Nkey: user.public}}})
	withCreds := w.startGuardedNATS(operated)
	all := []string{"NATS_URL=" + withPassword, "NATS_USER=ada", "NATS_PASSWORD=" + right, "NATS_CA=" + authority.certFile, "NATS_CERT=" + client.certFile, "NATS_KEY=" + client.keyFile}
	// Without a model, and with the stack's own worker, doctor has little else to do.
	team := w.fleet("dml").with("OPENAI_API_KEY=", "OPENAI_BASE_URL=", "DCCTL_MODEL=")

	w.run("doctor says which credentials work", func(w *world) {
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
			{"ok", []string{"NATS_URL=" + withSeed, "NATS_NKEY=" + w.file("user.nk", string(user.seed)+"\r\n")}},
			{"FAIL NATS_NKEY must name a file", []string{"NATS_URL=" + withSeed, "NATS_NKEY=" + string(stranger.seed)}},
			{"ok", []string{"NATS_URL=" + withCreds, "NATS_CREDS=" + creds}},
			{"FAIL uthorization", []string{"NATS_URL=" + withCreds, "NATS_CREDS=" + strangersCreds}},
		} {
			printed := w.with(team.env...).with(c.env...).doctor(1, map[string]string{"nats": c.want})
			for _, secret := range []string{right, wrong, string(stranger.seed)} {
				equal(w, "a secret is printed", strings.Contains(printed, secret), false)
			}
		}
	})

	const skill = `agent_main :- task("Think. Store it in Text.", string(Text)), answer(Text).`
	w.run("a worker and a watcher use them", func(w *world) {
		w.model.Use(modeltest.InTurn(modeltest.Fail(503, "", "overloaded", "Retry-After", "0"), modeltest.Finish(`"Text":"thought"`)))
		shell := w.fleet("right").with(all...)
		shell.join()
		id := shell.start(skill)
		shell.dcctl("result", id).prints("thought")
		w.requireMentions("what only NATS has", contents(shell.events(id), event.Retry), "overloaded")
	})

	w.run("wrong ones are logged, and stall nothing", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
		shell := w.fleet("wrong").with("NATS_URL="+withToken, "NATS_TOKEN="+wrong)
		worker := shell.join()
		shell.dcctl("submit", w.skill(skill)).prints("thought")
		worker.stop()
		log, err := os.ReadFile(worker.logFile)
		w.must(err)
		w.requireMentions("the log", strings.ToLower(string(log)), "authorization violation")
		equal(w, "the warnings", len(worker.logged("NATS cannot be used; runs go on, and their events follow when it can")), 1)
		equal(w, "the log has the token", strings.Contains(string(log), wrong), false)
	})
}
