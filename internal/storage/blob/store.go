package blob

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// objectStore holds the objects of one run. What it has put survives a crash.
type objectStore interface {
	put(ctx context.Context, o object) error
	putAll(ctx context.Context, objects []object) error
	// get returns errAbsent if there is no such object.
	get(ctx context.Context, name string) ([]byte, error)
	list(ctx context.Context) (names []string, err error)
	remove(ctx context.Context, name string) error
	// locate says where an object is, for a message.
	locate(name string) string
}

var errAbsent = errors.New("there is no such object")

// store is a Store over an objectStore. It writes in one form, and reads any that its keys allow.
type store struct {
	objectStore
	keys  encryption.Keyring
	forms []form
}

func newStore(s objectStore, keys encryption.Keyring) store {
	return store{objectStore: s, keys: keys, forms: formsOf(keys)}
}

func (s store) Put(ctx context.Context, data []byte) (string, error) {
	hash, packed := s.forms[0].pack(data)
	return hash, s.put(ctx, packed)
}

func (s store) Get(ctx context.Context, hash string) ([]byte, error) {
	digest, ok := parseHash(hash)
	if !ok {
		return nil, fmt.Errorf("%w: %q is not the name of a blob", ErrLost, hash)
	}
	data, err := s.find(ctx, hash, digest)
	if !errors.Is(err, errAbsent) {
		return data, err
	}
	// Under a key that we lack, it has a name that we cannot know.
	if _, err := s.hashes(ctx); err != nil {
		return nil, err
	}
	// Reencrypt may have moved it past the first look.
	data, err = s.find(ctx, hash, digest)
	if errors.Is(err, errAbsent) {
		return nil, fmt.Errorf("%w: %s is missing", ErrLost, s.locate(s.forms[0].name(digest)))
	}
	return data, err
}

func (s store) find(ctx context.Context, hash string, digest encryption.Digest) ([]byte, error) {
	for _, f := range s.forms {
		if data, err := s.read(ctx, f, f.name(digest), hash); !errors.Is(err, errAbsent) {
			return data, err
		}
	}
	return nil, errAbsent
}

func (s store) read(ctx context.Context, f form, name, hash string) ([]byte, error) {
	data, err := s.get(ctx, name)
	if err != nil {
		return nil, err
	}
	if f.key != nil {
		// The name has told the key, so an envelope that names another is damaged too.
		data, err = encryption.Open(s.keys, encryption.Blob, data)
		if errors.Is(err, encryption.ErrNewerFormat) {
			return nil, fmt.Errorf("%s: %w", s.locate(name), err)
		}
	}
	if err != nil || Hash(data) != hash {
		return nil, fmt.Errorf("%w: %s is damaged", ErrLost, s.locate(name))
	}
	return data, nil
}

// identify returns the form and the hash of the blob that a listed name stands for.
func (s store) identify(name string) (form, string, error) {
	key, named, _ := parseName(name)
	at := slices.IndexFunc(s.forms, func(f form) bool { return f.keyID() == key })
	if at < 0 {
		return form{}, "", &encryption.MissingKeyError{Needed: key, Held: s.keys.IDs()}
	}
	return s.forms[at], s.forms[at].hashOf(named), nil
}

func (s store) hashes(ctx context.Context) ([]string, error) {
	names, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		_, names[i], err = s.identify(name)
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
