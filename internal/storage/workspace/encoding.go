package workspace

import (
	"encoding/binary"
	"encoding/hex"
)

type encoder []byte

func (out *encoder) numbers(values ...int64) {
	for _, value := range values {
		*out = binary.AppendUvarint(*out, uint64(value))
	}
}

func (out *encoder) text(value string) {
	out.numbers(int64(len(value)))
	*out = append(*out, value...)
}

func (out *encoder) hash(value string) {
	out.numbers(int64(len(value) / 2))
	*out, _ = hex.AppendDecode(*out, []byte(value)) // hashes come from blob.Hash
}

// decoder remembers a failure, so that callers check once, at the end.
type decoder struct {
	rest   []byte
	failed bool
}

func (in *decoder) require(condition bool) { in.failed = in.failed || !condition }

func (in *decoder) number() int64 {
	value, size := binary.Uvarint(in.rest)
	in.require(size > 0)
	if in.failed {
		return 0
	}
	in.rest = in.rest[size:]
	return int64(value)
}

func (in *decoder) take(size int64) []byte {
	in.require(size >= 0 && size <= int64(len(in.rest)))
	if in.failed {
		return nil
	}
	taken := in.rest[:size]
	in.rest = in.rest[size:]
	return taken
}

func (in *decoder) text() string { return string(in.take(in.number())) }

func (in *decoder) hash() string { return hex.EncodeToString(in.take(in.number())) }
