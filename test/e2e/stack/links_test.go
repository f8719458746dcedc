package stack

import (
	"errors"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestConsoleLinks(t *testing.T) {
	w := e2e.NewWorld(t)
	const source = `agent_main(City) :- answer(City).`
	w.Dcctl("up").Exits(0, "/console/inbox ('dcctl console' signs you in)")
	console := w.Stack().Console()
	w.Dcctl("submit", "--id", "a&b", w.Skill(source), "Oslo").Exits(0, console.Run("a&b")+"\n")
	w.Batch("rows", source, e2e.Cities(1)).Exits(0, console.Batch("rows")+"\n")

	w.Subtest("status names the console", func(w *e2e.World) {
		w.RequireMentions("the status", w.Dcctl("status").Stdout, console.Inbox())
		w.RequireMentions("its JSON", w.Dcctl("status", "--json").Stdout, `"console": "`+string(console)+`"`)
	})

	w.Subtest("a link signs in at the inbox, a run or a batch", func(w *e2e.World) {
		for page, args := range map[string][]string{console.Inbox(): nil, console.Run("a&b"): {"a&b"}, console.Batch("rows"): {"rows"}} {
			link, err := url.Parse(strings.TrimSpace(w.Dcctl(append([]string{"console"}, args...)...).Exits(0).Stdout))
			w.Must(err)
			query := link.Query()
			e2e.Equal(w, "it has the secret", w.Stack().Secret.Matches(query.Get(stack.TokenParameter)), true)
			query.Del(stack.TokenParameter)
			link.RawQuery = query.Encode()
			e2e.Equal(w, "the page", link.String(), page)
		}
		openedBy(w, "console", "rows")
	})

	w.Subtest("a shared link says what it allows, and is revoked", func(w *e2e.World) {
		open := func(printed e2e.Result) (durableclause.Share, error) {
			return w.Client().OpenShare(w.Context(), path.Base(strings.TrimSpace(printed.Stdout)))
		}
		viewing := w.Dcctl("console", "--share", "a&b").Exits(0, "can read run a&b", "settles no requests", "only on this machine", "dcctl console --revoke 'a&b'")
		share, err := open(viewing)
		w.Must(err)
		viewing.Prints(share.Link)
		e2e.Equal(w, "it settles", share.Settles, false)

		before := time.Now()
		settling := w.Dcctl("console", "--share", "rows", "--for", "24h", "--settle").Exits(0, "batch rows and its rows", "can also approve")
		share, err = open(settling)
		w.Must(err)
		made := share.Expires.Add(-24 * time.Hour)
		e2e.Equal(w, "it settles for a day", share.Settles && made.After(before.Add(-time.Second)) && made.Before(time.Now()), true)

		w.Dcctl("console", "--revoke", "rows").Exits(0, "revoked")
		_, err = open(settling)
		e2e.Equal(w, "the batch's link is invalid", errors.Is(err, durableclause.ErrLinkInvalid), true)
		_, err = open(viewing)
		w.Must(err)
	})

	w.Subtest("mistakes", func(w *e2e.World) {
		for line, want := range map[string]string{
			"--share":                "need the ID",
			"--settle rows":          "go with --share",
			"--revoke rows --for=1h": "go with --share",
			"--share rows --for=0":   "a second or more",
			"--share --revoke rows":  "none of the others",
			"nobody":                 "no such run or batch",
			"--share nobody":         "no such run or batch",
			"--revoke nobody":        "no such run or batch",
		} {
			w.Dcctl(strings.Fields("console "+line)...).Exits(2, want)
		}
	})

	w.Subtest("a Temporal of one's own has the console of its settings", func(w *e2e.World) {
		cluster := w.AsCluster(w.Client().Options().TaskQueue)
		cluster.Dcctl("console").Exits(2, "DCCTL_CONSOLE_URL")
		cluster.Dcctl("console", "--share", "rows").Exits(2, "DCCTL_CONSOLE_URL")

		cluster = cluster.With("DCCTL_CONSOLE_URL=https://agents.test/review")
		cluster.Dcctl("console").Prints("https://agents.test/review/inbox")
		cluster.Dcctl("console", "rows").Prints("https://agents.test/review/batch?id=rows")
		cluster.Dcctl("submit", "--id", "far", w.Skill(source), "Oslo").Exits(0, "https://agents.test/review/run?id=far\n")
		shared := cluster.Dcctl("console", "--share", "far").Exits(0)
		w.RequireMentions("the link", shared.Stdout, "https://agents.test/review/s/")
		e2e.Equal(w, "it speaks of this machine", strings.Contains(shared.Stderr, "this machine"), false)
	})
}
