// Package shares makes and checks the links that open one run or batch.
//
// A link's token says what it opens, until when, and whether it settles requests. It is valid only while the blob store has
// a marker with its hash. So dcctl, workers and consoles share no key, and whoever reads the store learns no token.
package shares

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// The Go client exports these errors, and documents them.
var (
	ErrExpired = errors.New("the link has expired")
	ErrInvalid = errors.New("the link is not valid")
)

// DefaultLifetime is how long a link works unless its options say otherwise.
const DefaultLifetime = 7 * 24 * time.Hour

// Options say what a link allows.
type Options struct {
	// For is how long it works: seven days if zero.
	For time.Duration
	// Settles lets its holder approve, deny and reply. Otherwise it only reads.
	Settles bool
}

// Share is a link that opens one run or batch.
type Share struct {
	ID      string
	IsBatch bool
	Expires time.Time
	Settles bool
	// Link is the address to hand out. It is empty if the client knows no console.
	Link string
	// Token is the secret in the link. It is safe in the path of an address.
	Token string
	// Name tells links apart, and opens none.
	Name string

	instance instance
}

// Directory says what ids stand for.
type Directory interface {
	Identify(ctx context.Context, id string) (remote.Identity, error)
	// BatchOfRow returns remote.ErrNotFound for an id that is not that of a run which a batch has started or copied.
	BatchOfRow(ctx context.Context, id string) (remote.Identity, error)
}

// Store keeps the links of a namespace.
type Store struct {
	Vault     blob.Vault
	Directory Directory
	Console   api.Console
	Now       func() time.Time
}

// MarkersOf names the blobs that hold the markers of an id. They stand apart from the run's, which retries and forks are given. No id has a line break.
func MarkersOf(id string) string { return id + "\nlinks" }

// Make returns a new link to a run or batch.
func (s Store) Make(ctx context.Context, id string, options Options) (Share, error) {
	if options.For < 0 {
		return Share{}, refuse.Errorf("a link cannot last for %s", options.For)
	}
	identity, err := s.Directory.Identify(ctx, id)
	if err != nil {
		return Share{}, err
	}
	expires := s.Now().Add(cmp.Or(options.For, DefaultLifetime))
	h := heading{
		Version:  tokenVersion,
		IsBatch:  identity.IsBatch,
		Settles:  options.Settles,
		Expires:  expires.Unix(),
		Instance: instanceOf(identity),
	}
	rand.Read(h.Nonce[:])
	share := shareOf(h, id)
	share.Link = s.Console.Shared(share.Token)
	for _, owner := range ownersOf(id) {
		if _, err := s.Vault.For(owner).Put(ctx, markerOf(share.Token)); err != nil {
			return Share{}, remote.Explain(id, err)
		}
	}
	return share, nil
}

// ownersOf returns those that must all have a link's marker. A link to a row thus ends when its batch's links are revoked.
func ownersOf(id string) []string {
	if batch, isRow := api.BatchOf(id); isRow {
		return []string{MarkersOf(id), MarkersOf(batch)}
	}
	return []string{MarkersOf(id)}
}

// Open returns the link that a token stands for. It changes nothing, and asks Temporal only about a token that was made here.
func (s Store) Open(ctx context.Context, token string) (Share, error) {
	share, isToken := parseToken(token)
	if !isToken {
		return Share{}, ErrInvalid
	}
	for _, owner := range ownersOf(share.ID) {
		_, err := s.Vault.For(owner).Get(ctx, blob.Hash(markerOf(token)))
		if errors.Is(err, blob.ErrLost) {
			return Share{}, ErrInvalid
		}
		if err != nil {
			return Share{}, remote.Explain(share.ID, err)
		}
	}
	if !s.Now().Before(share.Expires) {
		return Share{}, ErrExpired
	}
	// The markers outlive a run that Temporal has dropped by itself.
	isCovered, err := s.Covers(ctx, share, share.ID)
	if err != nil {
		return Share{}, err
	}
	if !isCovered {
		return Share{}, ErrInvalid
	}
	share.Link = s.Console.Shared(token)
	return share, nil
}

// Covers reports whether an id stands for the link's run or batch, or for one of that batch's runs.
func (s Store) Covers(ctx context.Context, share Share, id string) (bool, error) {
	identify := s.Directory.Identify
	if id != share.ID {
		batch, isRow := api.BatchOf(id)
		if !share.IsBatch || !isRow || batch != share.ID {
			return false, nil
		}
		identify = s.Directory.BatchOfRow
	}
	identity, err := identify(ctx, id)
	if errors.Is(err, remote.ErrNotFound) {
		return false, nil
	}
	return err == nil && instanceOf(identity) == share.instance, err
}

// Revoke ends all the links of an id, and for a batch those of its rows.
func (s Store) Revoke(ctx context.Context, id string) error {
	return remote.Explain(id, s.Vault.Delete(ctx, MarkersOf(id)))
}
