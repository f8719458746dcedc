package blob

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// CountByKey counts all blobs at the vault's location, of any namespace, by their names alone.
func (v KeyedVault) CountByKey(ctx context.Context) (map[encryption.KeyID]int, error) {
	counts := map[encryption.KeyID]int{}
	return counts, v.backend.walk(ctx, func(_, name string) error {
		key, _, _ := parseName(name)
		counts[key]++
		return nil
	})
}

// Reencrypt moves all blobs at the vault's location to its first key, while runs go on.
// It leaves alone, and counts, those that are damaged or under a key that it lacks.
func (v KeyedVault) Reencrypt(ctx context.Context) (moved, unreadable int, err error) {
	var done, left atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelPuts)
	current := formsOf(v.keys)[0].keyID()
	err = v.backend.walk(ctx, func(scope, name string) error {
		if key, _, _ := parseName(name); key == current {
			return nil
		}
		group.Go(func() error {
			switch err := v.store(scope).rewrite(ctx, name); {
			case err == nil:
				done.Add(1)
			case errors.Is(err, ErrLost), errors.Is(err, encryption.ErrMissingKey), errors.Is(err, encryption.ErrNewerFormat):
				left.Add(1)
			case !errors.Is(err, errAbsent):
				return err
			}
			return nil
		})
		return ctx.Err()
	})
	if failure := group.Wait(); failure != nil {
		err = failure
	}
	return int(done.Load()), int(left.Load()), err
}

func (s store) rewrite(ctx context.Context, name string) error {
	f, hash, err := s.identify(name)
	if err != nil {
		return err
	}
	data, err := s.read(ctx, f, name, hash)
	if err != nil {
		return err
	}
	if _, err := s.Put(ctx, data); err != nil {
		return err
	}
	return s.remove(ctx, name)
}
