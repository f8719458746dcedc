package console

import (
	"context"
	"time"

	"github.com/durableclause/durableclause"
)

func share(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		const mostDays = 30
		days := v.number("days")
		if days == 0 || days > mostDays {
			return outcome{}, badInput("Choose how long the link is to work.")
		}
		options := durableclause.ShareOptions{For: time.Duration(days) * 24 * time.Hour, Settles: v.param("settles") != ""}
		link, err := v.Client.Share(ctx, v.param("id"), options)
		allowed := "read this"
		if options.Settles {
			allowed = "read this, and settle its requests,"
		}
		return outcome{Text: "Whoever has the link can " + allowed + " for " + plural(days, "day") + ".", Link: link.Link}, err
	})
}

func unshare(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		return outcome{Text: "All links to it are revoked, those in its notices too."}, v.Client.Unshare(ctx, v.param("id"))
	})
}
