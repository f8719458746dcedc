package durableclause

import (
	"context"
	"time"

	"github.com/durableclause/durableclause/internal/shares"
)

type (
	// ShareOptions say what a shared link allows.
	ShareOptions = shares.Options
	// Share is a link that opens one run or batch in the console, and nothing else, for whoever has it.
	Share = shares.Share
)

// DefaultShareLifetime is how long a link works unless its options say otherwise: seven days.
const DefaultShareLifetime = shares.DefaultLifetime

// The errors of OpenShare.
var (
	// ErrLinkExpired says that a link was valid, and its time is over.
	ErrLinkExpired = shares.ErrExpired
	// ErrLinkInvalid says that a link was altered or revoked, or that its run or batch is gone.
	ErrLinkInvalid = shares.ErrInvalid
)

func (c *Client) shares() shares.Store {
	return shares.Store{Vault: c.service.Vault, Directory: c.service, Console: c.options.Console, Now: time.Now}
}

// Share makes a link to a run or batch. Nothing stores its token, so it cannot be shown again.
func (c *Client) Share(ctx context.Context, id string, options ShareOptions) (Share, error) {
	return c.shares().Make(ctx, id, options)
}

// OpenShare returns the link that a token stands for, or ErrLinkExpired or ErrLinkInvalid. It changes nothing.
func (c *Client) OpenShare(ctx context.Context, token string) (Share, error) {
	return c.shares().Open(ctx, token)
}

// ShareCovers reports whether an id stands for the run or batch of a link from Share or OpenShare, or for a row or the last
// step of that batch. Its forks and retries are other runs. It asks Temporal one question, and leaves expiry and revocation to OpenShare.
func (c *Client) ShareCovers(ctx context.Context, share Share, id string) (bool, error) {
	return c.shares().Covers(ctx, share, id)
}

// Unshare revokes all the links that were made to a run or batch, those in its notices and those to a batch's rows too.
func (c *Client) Unshare(ctx context.Context, id string) error {
	if _, err := c.service.Identify(ctx, id); err != nil {
		return err
	}
	return c.shares().Revoke(ctx, id)
}
