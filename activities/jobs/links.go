package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

const (
	// linkTimeout leaves most of an attempt's time to the receiver.
	linkTimeout = 4 * time.Second
	// linkAttempts is how many attempts of a delivery may fail for want of a link. They take about half a minute.
	linkAttempts = 5
	// rememberedLinks is how many deliveries keep their link from one attempt to the next.
	rememberedLinks = 10_000
)

type shareFunc func(ctx context.Context, id string, options durableclause.ShareOptions) (durableclause.Share, error)

// NoticeLinks makes the links in notices. A token is held only here, in memory, so that no history has it.
type NoticeLinks struct {
	share shareFunc
	// made holds a link for each delivery, so that its attempts store one marker between them, and do not undo a revocation.
	made *lru.Cache[string, durableclause.Share]
}

// NewNoticeLinks returns nil, which makes none, for a client that knows no console.
func NewNoticeLinks(client *durableclause.Client) *NoticeLinks {
	if client.Options().Console == "" {
		return nil
	}
	return newNoticeLinks(client.Share)
}

func newNoticeLinks(share shareFunc) *NoticeLinks {
	made, _ := lru.New[string, durableclause.Share](rememberedLinks) // It fails only for a size below one.
	return &NoticeLinks{share: share, made: made}
}

// add returns a delivery's notice with its link. It gives an error only while that is worth another attempt: a notice matters more than its link.
func (l *NoticeLinks) add(ctx context.Context, delivery string, attempt int, hook api.Webhook) (api.Notice, error) {
	notice := hook.Notice
	if l == nil || hook.Link == api.NoLink {
		return notice, nil
	}
	share, err := l.linkFor(ctx, delivery, hook)
	// A firing that did not start has no run to link to.
	isLasting := errors.Is(err, durableclause.ErrNotFound) || errors.Is(err, durableclause.ErrRefused)
	if err != nil && !isLasting && attempt <= linkAttempts {
		return notice, fmt.Errorf("making the notice's link: %w", err)
	}
	notice.Link = share.Link
	notice.LinkSettles = share.Settles
	return notice, nil
}

func (l *NoticeLinks) linkFor(ctx context.Context, delivery string, hook api.Webhook) (durableclause.Share, error) {
	if share, isMade := l.made.Get(delivery); isMade {
		return share, nil
	}
	ctx, cancel := context.WithTimeout(ctx, linkTimeout)
	defer cancel()
	options := durableclause.ShareOptions{Settles: hook.Link == api.SettleLink && hook.Notice.IsOfWaiting()}
	share, err := l.share(ctx, hook.Notice.ID, options)
	if err == nil {
		l.made.Add(delivery, share)
	}
	return share, err
}

// forget is for a notice that has been delivered.
func (l *NoticeLinks) forget(delivery string) {
	if l != nil {
		l.made.Remove(delivery)
	}
}
