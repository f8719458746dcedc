package server

import (
	"context"
	"net/http"

	"github.com/durableclause/durableclause/api"
)

// checkConsole opens a cluster's console as someone who has not signed in. It only warns, since runs go on without a console.
func checkConsole(ctx context.Context, console api.Console) finding {
	const check = "console"
	const route = "run 'dcctl worker --roles console' behind DCCTL_CONSOLE_URL, with the path unchanged, or correct that address"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, console.Inbox(), nil)
	if err != nil {
		return warn(check, err.Error(), route)
	}
	visitor := http.Client{Timeout: serverTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := visitor.Do(request)
	if err != nil {
		return warn(check, err.Error(), route)
	}
	defer response.Body.Close()
	if provider, err := response.Location(); err == nil && provider.Query().Has("client_id") {
		return finding{Check: check, Verdict: passed, Detail: string(console) + " signs people in at " + provider.Host}
	}
	detail := console.Inbox() + " answers " + response.Status + ", where a console asks people to sign in"
	if response.StatusCode == http.StatusServiceUnavailable {
		return warn(check, detail, "read the console's log; it may be waiting for Temporal, or unable to use DCCTL_CONSOLE_ISSUER")
	}
	return warn(check, detail, route)
}
