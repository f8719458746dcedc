// Package encryption holds the keys under which data is stored, and the envelope that it is stored in.
package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/durableclause/durableclause/internal/hint"
)

// The variables that give keys.
const (
	KeysVariable = "DCCTL_ENCRYPTION_KEYS"
	FileVariable = "DCCTL_ENCRYPTION_KEYS_FILE"
)

const keyBytes, idBytes = 32, 4

// KeyID names a key in hexadecimal, and reveals nothing of it. The empty one stands for no encryption.
type KeyID string

// Key is one key of a Keyring.
type Key struct {
	id KeyID
	// The secrets are behind a function and an interface, where no formatting of a struct finds them.
	derive func(label string, salt []byte) []byte
	names  cipher.Block
}

func newKey(secret []byte) Key {
	derive := func(label string, salt []byte) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(label + "\x00"))
		mac.Write(salt)
		return mac.Sum(nil)
	}
	names, _ := aes.NewCipher(derive("names", nil)) // The size is right.
	return Key{id: KeyID(hex.EncodeToString(derive("id", nil)[:idBytes])), derive: derive, names: names}
}

// ID returns the key's name.
func (k Key) ID() KeyID { return k.id }

// Keyring encrypts with its first key, and decrypts with any. The zero value encrypts nothing.
type Keyring struct{ keys []Key }

// NewKey returns a random key, in the form that Parse reads.
func NewKey() string {
	secret := make([]byte, keyBytes)
	_, _ = rand.Read(secret) // It never fails.
	return base64.StdEncoding.EncodeToString(secret)
}

func badKeys(format string, args ...any) error {
	return &hint.Error{Before: fmt.Sprintf(format, args...) + "; ", Remedy: hint.NewKey, After: " makes one"}
}

// Parse reads keys of 32 bytes in base64, between commas or white space. A # starts a comment. No error repeats a key.
func Parse(text string) (ring Keyring, err error) {
	if strings.ContainsRune(text, 0) {
		return ring, &hint.Error{Before: "it is not UTF-8 text; a key is written in base64, as ", Remedy: hint.NewKey, After: " prints it"}
	}
	var words []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		words = append(words, strings.FieldsFunc(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
	}
	if len(words) == 0 {
		return ring, badKeys("it holds no key")
	}
	for i, word := range words {
		secret, err := base64.RawStdEncoding.DecodeString(urlAlphabet.Replace(strings.TrimRight(word, "=")))
		if err != nil {
			return Keyring{}, badKeys("key %d is not base64", i+1)
		}
		if len(secret) != keyBytes {
			return Keyring{}, badKeys("key %d has %d bytes, and must have %d in base64", i+1, len(secret), keyBytes)
		}
		if key := newKey(secret); !ring.Has(key.id) {
			ring.keys = append(ring.keys, key)
		}
	}
	return ring, nil
}

var urlAlphabet = strings.NewReplacer("-", "+", "_", "/")

// Encrypts reports whether it has a key.
func (r Keyring) Encrypts() bool { return len(r.keys) > 0 }

// IDs names the keys, in order.
func (r Keyring) IDs() (ids []KeyID) {
	for _, key := range r.keys {
		ids = append(ids, key.id)
	}
	return ids
}

// Has reports whether it can decrypt what that key has encrypted.
func (r Keyring) Has(id KeyID) bool { return slices.Contains(r.IDs(), id) }

func (r Keyring) String() string { return Describe(r.IDs()) }

// Describe names keys for a message.
func Describe(ids []KeyID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	switch len(ids) {
	case 0:
		return "no key"
	case 1:
		return "the key " + names[0]
	}
	return "the keys " + strings.Join(names, ", ")
}

// Keys returns a ring's keys, in order. It is no method, since programs outside this module hold rings.
func Keys(ring Keyring) []Key { return slices.Clone(ring.keys) }

// MissingKeyError says that data is whole, but under a key that this process lacks.
type MissingKeyError struct {
	Needed KeyID
	Held   []KeyID
}

// ErrMissingKey matches every MissingKeyError.
var ErrMissingKey = errors.New("an encryption key is missing")

func (e *MissingKeyError) Error() string {
	return fmt.Sprintf("the data is encrypted with the key %s, and its reader has %s; add that key to %s", e.Needed, Describe(e.Held), KeysVariable)
}

// Is implements errors.Is.
func (e *MissingKeyError) Is(target error) bool { return target == ErrMissingKey }
