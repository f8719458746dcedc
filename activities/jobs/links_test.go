package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/tools/egress"
	"github.com/durableclause/durableclause/api"
)

// linking is a worker whose links are numbered, and a receiver.
type linking struct {
	hooks    Webhooks
	hook     api.Webhook
	made     int
	shareErr error
	status   int
	received []api.Notice
}

func newLinking(t *testing.T) *linking {
	l := &linking{status: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		var notice api.Notice
		if err := json.NewDecoder(in.Body).Decode(&notice); err != nil {
			t.Error(err)
		}
		l.received = append(l.received, notice)
		out.WriteHeader(l.status)
	}))
	t.Cleanup(server.Close)
	l.hook = api.Webhook{URL: server.URL, Notice: api.Notice{ID: "r", Type: "run.waiting"}}
	l.hooks = Webhooks{Home: t.TempDir(), Guard: egress.Guard{AllowPrivate: []string{"127.0.0.1"}}, Links: newNoticeLinks(l.share)}
	return l
}

func (l *linking) share(_ context.Context, id string, options durableclause.ShareOptions) (durableclause.Share, error) {
	if l.shareErr != nil {
		return durableclause.Share{}, l.shareErr
	}
	l.made++
	return durableclause.Share{Link: fmt.Sprint(id, l.made), Settles: options.Settles}, nil
}

func (l *linking) links() (links []string) {
	for _, notice := range l.received {
		links = append(links, notice.Link)
	}
	return links
}

func TestOnlyANoticeOfWaitingGetsALinkThatSettles(t *testing.T) {
	for _, c := range []struct {
		kind       api.NoticeLink
		noticeType string
		want       string
	}{
		{"", "run.waiting", "r1 false"},
		{api.ViewLink, "run.waiting", "r1 false"},
		{api.SettleLink, "run.waiting", "r1 true"},
		{api.SettleLink, "batch.waiting", "r1 true"},
		{api.SettleLink, "batch.failed", "r1 false"},
		{api.NoLink, "run.waiting", " false"},
	} {
		l := newLinking(t)
		l.hook.Link = c.kind
		l.hook.Notice.Type = c.noticeType
		if err := l.hooks.deliver(t.Context(), "msg_1", 1, l.hook); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(l.received[0].Link, " ", l.received[0].LinkSettles); got != c.want {
			t.Errorf("%q in %s: got %q, want %q", c.kind, c.noticeType, got, c.want)
		}
	}
}

func TestTheAttemptsOfADeliveryShareALink(t *testing.T) {
	l := newLinking(t)
	l.status = http.StatusBadGateway
	for attempt, delivery := range []string{"msg_1", "msg_1", "msg_2", "msg_1"} {
		if l.hooks.deliver(t.Context(), delivery, attempt+1, l.hook) == nil {
			t.Fatal("the attempt did not fail")
		}
	}
	if got := l.links(); !slices.Equal(got, []string{"r1", "r1", "r2", "r1"}) {
		t.Errorf("the links are %v", got)
	}
}

func TestANoticeGoesWithoutALinkThatCannotBeMade(t *testing.T) {
	for shareErr, wantAttempts := range map[error]int{durableclause.ErrUnreachable: linkAttempts + 1, durableclause.ErrNotFound: 1} {
		l := newLinking(t)
		l.shareErr = shareErr
		attempts := 1
		for attempts < 20 && l.hooks.deliver(t.Context(), "msg_1", attempts, l.hook) != nil {
			attempts++
		}
		if attempts != wantAttempts || !slices.Equal(l.links(), []string{""}) {
			t.Errorf("%v: %d attempts sent the links %q", shareErr, attempts, l.links())
		}
	}
}
