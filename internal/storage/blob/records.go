package blob

import (
	"context"
	"errors"
	"io/fs"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Records are a run's named objects, which unlike blobs can be replaced. They survive the death of a
// process but are not synced, so after a power loss one may be missing or damaged.
type Records interface {
	Put(ctx context.Context, name string, data []byte) error
	// Replace is Put for a record that exists. In a folder, it does not bring back one that has been cleared.
	Replace(ctx context.Context, name string, data []byte) error
	// Get returns nil if there is no such record, or if it cannot be decrypted because it is damaged.
	Get(ctx context.Context, name string) ([]byte, error)
	Clear(ctx context.Context) error
}

// recordsFolder holds a folder of records for each run, beside the blobs.
const recordsFolder = "calls"

// sealedRecords encrypts records if it has keys. It reads plain ones too, which must be JSON objects.
type sealedRecords struct {
	Records
	keys encryption.Keyring
}

func (r sealedRecords) seal(data []byte) []byte {
	if !r.keys.Encrypts() {
		return data
	}
	return encryption.Seal(r.keys, encryption.Blob, data)
}

func (r sealedRecords) Put(ctx context.Context, name string, data []byte) error {
	return r.Records.Put(ctx, name, r.seal(data))
}

func (r sealedRecords) Replace(ctx context.Context, name string, data []byte) error {
	return r.Records.Replace(ctx, name, r.seal(data))
}

func (r sealedRecords) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := r.Records.Get(ctx, name)
	if err != nil || len(data) == 0 || data[0] == '{' {
		return data, err
	}
	data, err = encryption.Open(r.keys, encryption.Blob, data)
	if errors.Is(err, encryption.ErrDamaged) {
		return nil, nil
	}
	return data, err
}

// ignoreAbsent is for a record that is gone, which is no error.
func ignoreAbsent(err error) error {
	if errors.Is(err, errAbsent) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
