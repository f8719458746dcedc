package shares

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/durableclause/durableclause/internal/remote"
)

// tokenVersion is the first byte of a token.
const tokenVersion = 1

// alphabet has nothing that a chat could take for markup, or for the end of an address.
var alphabet = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// heading is the fixed part of a token. The id follows it.
type heading struct {
	Version          uint8
	IsBatch, Settles bool
	// Expires is in seconds since 1970.
	Expires  int64
	Instance instance
	Nonce    [16]byte
}

// instance is a digest of remote.Identity.FirstHistory.
type instance [8]byte

func instanceOf(identity remote.Identity) instance {
	sum := sha256.Sum256([]byte(identity.FirstHistory))
	return instance(sum[:len(instance{})])
}

func encodeToken(h heading, id string) string {
	data, _ := binary.Append(nil, binary.BigEndian, h) // All its fields have a fixed size.
	return alphabet.EncodeToString(append(data, id...))
}

// parseToken returns what a token says of itself. Only its marker makes that true.
func parseToken(token string) (Share, bool) {
	data, err := alphabet.DecodeString(token)
	if err != nil {
		return Share{}, false
	}
	var h heading
	size, err := binary.Decode(data, binary.BigEndian, &h)
	if err != nil || h.Version != tokenVersion {
		return Share{}, false
	}
	id := string(data[size:])
	if !remote.MayExist(id) || encodeToken(h, id) != token {
		return Share{}, false
	}
	return shareOf(h, id), true
}

func shareOf(h heading, id string) Share {
	token := encodeToken(h, id)
	sum := sha256.Sum256([]byte("name " + token))
	return Share{
		ID:       id,
		IsBatch:  h.IsBatch,
		Expires:  time.Unix(h.Expires, 0).UTC(),
		Settles:  h.Settles,
		Token:    token,
		Name:     hex.EncodeToString(sum[:4]),
		instance: h.Instance,
	}
}

// markerOf returns the blob whose presence makes a token valid. The token cannot be had from it.
func markerOf(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return hex.AppendEncode([]byte("link "), sum[:])
}
