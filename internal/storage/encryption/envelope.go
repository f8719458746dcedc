package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// An envelope is a version, a key's id, a salt, and the AES-256-GCM ciphertext with its tag.
// Each has a key of its own, derived from the salt, since a busy cluster would use up GCM's random nonces in weeks.
const (
	// Format is the version of the envelopes that this build writes.
	Format = 1

	saltBytes   = 24
	headerBytes = 1 + idBytes + saltBytes
)

// Purpose is what an envelope holds. One cannot be opened as another.
type Purpose string

// The purposes.
const (
	Payload Purpose = "payload"
	Blob    Purpose = "blob"
	Event   Purpose = "event"
)

var (
	// ErrDamaged says that an envelope is not as it was written.
	ErrDamaged = errors.New("the encrypted data is damaged")
	// ErrNewerFormat says that an envelope is of a later build.
	ErrNewerFormat = errors.New("the data was encrypted by a newer build")
)

var zeroNonce = make([]byte, 12)

func (k Key) aead(purpose Purpose, salt []byte) cipher.AEAD {
	// Neither fails for a key of this size.
	block, _ := aes.NewCipher(k.derive("envelope of "+string(purpose), salt))
	aead, _ := cipher.NewGCM(block)
	return aead
}

func (k Key) seal(purpose Purpose, salt, data []byte) []byte {
	id, _ := hex.DecodeString(string(k.id)) // It was made from bytes.
	header := slices.Concat([]byte{Format}, id, salt)
	return k.aead(purpose, salt).Seal(slices.Clone(header), zeroNonce, data, header)
}

// Seal encrypts data with the first key of a ring that Encrypts.
func Seal(ring Keyring, purpose Purpose, data []byte) []byte {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	return ring.keys[0].seal(purpose, salt, data)
}

// KeyOf returns the key that an envelope names, or "" if it is none.
func KeyOf(envelope []byte) KeyID {
	if len(envelope) < headerBytes {
		return ""
	}
	return KeyID(hex.EncodeToString(envelope[1 : 1+idBytes]))
}

// Open decrypts an envelope. Its error is a *MissingKeyError, ErrDamaged or ErrNewerFormat.
func Open(ring Keyring, purpose Purpose, envelope []byte) ([]byte, error) {
	id := KeyOf(envelope)
	if id == "" {
		return nil, ErrDamaged
	}
	if envelope[0] > Format {
		return nil, fmt.Errorf("%w (format %d, this one reads %d)", ErrNewerFormat, envelope[0], Format)
	}
	at := slices.IndexFunc(ring.keys, func(key Key) bool { return key.id == id })
	if at < 0 {
		return nil, &MissingKeyError{Needed: id, Held: ring.IDs()}
	}
	header := envelope[:headerBytes]
	data, err := ring.keys[at].aead(purpose, header[1+idBytes:]).Open(nil, zeroNonce, envelope[headerBytes:], header)
	if err != nil {
		return nil, ErrDamaged
	}
	return data, nil
}
