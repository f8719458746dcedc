package encryption

import (
	"crypto/aes"
	"crypto/sha256"
)

// Digest is the SHA-256 of a blob, or what Mask makes of that.
type Digest = [sha256.Size]byte

// SealBlob gives the same envelope for the same data, so that a store can keep one copy. The digest must be the data's.
func (k Key) SealBlob(digest Digest, data []byte) []byte {
	return k.seal(Blob, k.derive("salt", digest[:])[:saltBytes], data)
}

// Mask returns a name for a digest, by which only the key's holders can confirm a guess at the content.
// The halves of a hash are random and never repeat, so the bare block cipher hides them.
func (k Key) Mask(digest Digest) (name Digest) {
	k.names.Encrypt(name[:], digest[:])
	k.names.Encrypt(name[aes.BlockSize:], digest[aes.BlockSize:])
	return name
}

// Unmask undoes Mask.
func (k Key) Unmask(name Digest) (digest Digest) {
	k.names.Decrypt(digest[:], name[:])
	k.names.Decrypt(digest[aes.BlockSize:], name[aes.BlockSize:])
	return digest
}
