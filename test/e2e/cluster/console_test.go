package cluster

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/oidctest"
)

// withSignIn returns a shell whose consoles, at this address, admit the provider's people of example.com.
func withSignIn(team *e2e.World, provider *oidctest.Provider, console string) *e2e.World {
	return team.With(
		"DCCTL_CONSOLE_URL="+console,
		"DCCTL_CONSOLE_LISTEN=127.0.0.1:0",
		"DCCTL_CONSOLE_ISSUER="+provider.URL,
		"DCCTL_CONSOLE_CLIENT_ID="+oidctest.ClientID,
		"DCCTL_CONSOLE_CLIENT_SECRET="+oidctest.ClientSecret,
		"DCCTL_CONSOLE_SESSION_SECRET="+rand.Text()+rand.Text(),
		"DCCTL_CONSOLE_USERS=@example.com",
	)
}

// visitor is an HTTP client that keeps cookies, and follows the provider's redirects.
type visitor struct {
	*e2e.World
	client *http.Client
}

func newVisitor(w *e2e.World) visitor {
	jar, err := cookiejar.New(nil)
	w.Must(err)
	return visitor{World: w, client: &http.Client{Jar: jar}}
}

func (v visitor) opens(link string, status int, mentions ...string) {
	v.Helper()
	response, err := v.client.Get(link)
	v.Must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	v.Must(err)
	e2e.Equal(v.World, "the status of "+link, response.StatusCode, status)
	v.RequireMentions(link, string(page), mentions...)
}

func TestAConsoleDoesNotStartUnguarded(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dcctl("worker", "--roles", "console").Exits(2, "the local stack has a console")
	team := w.With("TEMPORAL_ADDRESS=" + w.UnusedAddress())
	team.Dcctl("worker", "--roles", "console").Exits(2, "needs DCCTL_CONSOLE_URL")
	team.With("DCCTL_CONSOLE_URL=http://localhost/team").Dcctl("worker", "--roles", "tools,console").Exits(2, "register http://localhost/team/auth/callback")
	guarded := withSignIn(team, oidctest.Start(t), "http://localhost")
	guarded.With("DCCTL_CONSOLE_USERS=").Dcctl("worker", "--roles", "console").Exits(2, "say whom the console admits")
	taken, err := url.Parse(w.Model.URL)
	w.Must(err)
	guarded.Dcctl("worker", "--roles", "console", "--console-listen", taken.Host).Exits(2, "serving the console", "address already in use")
}

func TestAConsoleBesideTheOtherRoles(t *testing.T) {
	w := e2e.NewWorld(t)
	w.NeedsSandbox()
	provider := oidctest.Start(t)
	provider.IsAway.Store(true)
	address := w.UnusedAddress()
	console := "http://" + address
	team := withSignIn(w.AsCluster("team"), provider, console)
	worker := team.StartWorker("DCCTL_ROLES=workflows,model,tools,console", "DCCTL_CONSOLE_LISTEN="+address)

	id := team.Start(`agent_main :- exec(bash("echo variables: $(env | grep -c DCCTL_CONSOLE)"), R), answer(R.stdout).`, "--allow", "bash")
	w.RequireMentions("what a command sees", team.Dcctl("result", id).Exits(0).Stdout, "variables: 0")

	// Only those who must sign in wait for the provider.
	ada := newVisitor(w)
	ada.opens(strings.TrimSpace(team.Dcctl("console", "--share", id).Exits(0).Stdout), http.StatusOK, "variables: 0")
	ada.opens(console+"/assets/console.css", http.StatusOK)
	ada.opens(console+"/inbox", http.StatusServiceUnavailable, "Signing in is not possible now")
	provider.IsAway.Store(false)
	ada.opens(console+"/run?id="+id, http.StatusOK, "ada@example.com", "variables: 0")

	// Health and metrics are not where people are, nor the pages where the metrics are.
	ada.opens(console+"/metrics", http.StatusNotFound)
	status, _ := worker.Get("/inbox")
	e2e.Equal(w, "the inbox's status beside the metrics", status, http.StatusNotFound)

	stream, err := ada.client.Get(console + "/live")
	w.Must(err)
	defer stream.Body.Close()
	e2e.Equal(w, "the stream's status", stream.StatusCode, http.StatusOK)
	worker.Stop()
	_, err = io.Copy(io.Discard, stream.Body)
	w.Must(err)
	log, err := os.ReadFile(worker.LogFile)
	w.Must(err)
	e2e.Equal(w, "the stop waited for the stream", strings.Contains(string(log), "not all work was handed back"), false)
	e2e.Equal(w, "the log has the secret", strings.Contains(string(log), oidctest.ClientSecret), false)
	e2e.Equal(w, "sign-ins in the log", len(worker.Logged("signed in to the console")), 1)
}
