package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api"
)

func TestAConsolePassesOnlyIfItAsksToSignIn(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/sound/inbox", http.RedirectHandler("http://localhost:1/authorize?client_id=console", http.StatusSeeOther))
	routes.Handle("/moved/inbox", http.RedirectHandler("/", http.StatusFound))
	routes.HandleFunc("/open/inbox", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("/away/inbox", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	server := httptest.NewServer(routes)
	defer server.Close()
	for path, want := range map[string]struct {
		verdict verdict
		text    string
	}{
		"/sound": {passed, "signs people in at localhost:1"},
		"/moved": {warned, "302"},
		"/open":  {warned, "200"},
		"/wrong": {warned, "with the path unchanged"},
		"/away":  {warned, "DCCTL_CONSOLE_ISSUER"},
	} {
		if got := checkConsole(t.Context(), api.Console(server.URL+path)); got.Verdict != want.verdict || !strings.Contains(got.Detail+got.Mend, want.text) {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}
