package blob

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// object is a blob as it lies in an objectStore. Its name decides its bytes.
type object struct {
	name string
	data []byte
}

// form is one way to store blobs: plain under their hash, or with a key, encrypted under KEYID-MASKEDHASH.
type form struct{ key *encryption.Key }

// formsOf returns those that a ring can read, and first the one that it writes.
func formsOf(ring encryption.Keyring) (forms []form) {
	for _, key := range encryption.Keys(ring) {
		forms = append(forms, form{key: &key})
	}
	return append(forms, form{})
}

func (f form) keyID() encryption.KeyID {
	if f.key == nil {
		return ""
	}
	return f.key.ID()
}

func (f form) name(digest encryption.Digest) string {
	if f.key == nil {
		return hex.EncodeToString(digest[:])
	}
	masked := f.key.Mask(digest)
	return string(f.key.ID()) + "-" + hex.EncodeToString(masked[:])
}

func (f form) pack(data []byte) (hash string, packed object) {
	digest := sha256.Sum256(data)
	if f.key != nil {
		data = f.key.SealBlob(digest, data)
	}
	return hex.EncodeToString(digest[:]), object{name: f.name(digest), data: data}
}

// hashOf takes the digest that a name of this form holds.
func (f form) hashOf(named encryption.Digest) string {
	if f.key != nil {
		named = f.key.Unmask(named)
	}
	return hex.EncodeToString(named[:])
}

func parseName(name string) (key encryption.KeyID, named encryption.Digest, ok bool) {
	if id, rest, isEncrypted := strings.Cut(name, "-"); isEncrypted {
		if _, err := hex.DecodeString(id); err != nil || id == "" {
			return "", named, false
		}
		key = encryption.KeyID(id)
		name = rest
	}
	named, ok = parseHash(name)
	return key, named, ok
}

func isName(name string) bool {
	_, _, ok := parseName(name)
	return ok
}

func parseHash(hash string) (digest encryption.Digest, ok bool) {
	sum, err := hex.DecodeString(hash)
	if err != nil || len(sum) != len(digest) {
		return digest, false
	}
	return encryption.Digest(sum), true
}
