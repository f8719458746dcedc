package text

import (
	"crypto/hmac"
	"crypto/md5"  //nolint:gosec // Skills name the algorithm, to match checksums made elsewhere.
	"crypto/sha1" //nolint:gosec // Likewise.
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"hash"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"
	"golang.org/x/crypto/ripemd160" //nolint:gosec,staticcheck // Likewise.

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var digests = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New,
	"sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha3_224":   func() hash.Hash { return sha3.New224() },
	"sha3_256":   func() hash.Hash { return sha3.New256() },
	"sha3_384":   func() hash.Hash { return sha3.New384() },
	"sha3_512":   func() hash.Hash { return sha3.New512() },
	"ripemd160":  ripemd160.New,
	"blake2s256": unkeyed(blake2s.New256),
	"blake2b512": unkeyed(blake2b.New512),
}

func unkeyed(start func(key []byte) (hash.Hash, error)) func() hash.Hash {
	return func() hash.Hash {
		// The only error is for a key that is too long.
		h, _ := start(nil)
		return h
	}
}

var hmacName = term.Intern("hmac")

// digest is '$digest'(+Algorithm, +Encoding, +Key, +Text, -Hex). The key is hmac(Bytes) or none.
func digest(m *machine.Machine, args []term.Term) bool {
	start, ok := digests[library.AtomName(m, args[0])]
	if !ok {
		panic(m.DomainError("algorithm", args[0]))
	}
	text := Of(m, args[3])
	m.Spend(16*term.WorkPerGas + len(text))
	data := []byte(text)
	if library.AtomName(m, args[1]) == "octet" {
		data = latin1Bytes(m, text)
	}
	h := start()
	if key, ok := term.Match(args[2], hmacName, 1); ok {
		h = hmac.New(start, latin1Bytes(m, Of(m, key[0])))
	}
	h.Write(data)
	return Atom.Give(m, args[4], hex.EncodeToString(h.Sum(nil)))
}
