package workspace

import (
	"context"
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// A file is one blob until it is appended to. Then that blob starts a chain, and each later piece
// points back to the one before it:
//
//	piece = "dcwp" previousHash previousStart hashState bytes…
//
// hashState is the text of SHA-256's state at the piece's end, so an append need not read the file to hash it.
//
// To keep a chain short, an append takes in the pieces that start in the file's last small block, or in its
// last large block when it fills that. So it stores at most a small block more than it adds, and each byte once more later.
const (
	pieceMagic = "dcwp"
	smallBlock = 4 << 10
	largeBlock = 512 << 10
)

// content is a file's bytes. Equal bytes have equal hashes, however they are stored.
type content struct {
	hash      string
	size      int64
	lastPiece string // "" if the file is the one blob that hash names
	// appendedBytes is how much of the file's end the run is known to have appended, and not just written.
	appendedBytes int64
}

func contentOf(data []byte) content { return content{hash: blob.Hash(data), size: int64(len(data))} }

// pieceRef points to a piece or, if it starts at 0, to the plain blob that a chain begins with.
type pieceRef struct {
	hash  string
	start int64
}

type piece struct {
	previous  pieceRef
	hashState []byte
	data      []byte
}

func (p piece) encode() []byte {
	out := encoder(pieceMagic)
	out.hash(p.previous.hash)
	out.numbers(p.previous.start)
	out.text(string(p.hashState))
	return append(out, p.data...)
}

// readPiece reads the piece that ends at an offset of its file.
func readPiece(ctx context.Context, blobs blob.Store, hash string, end int64) (piece, error) {
	data, err := blobs.Get(ctx, hash)
	if err != nil {
		return piece{}, err
	}
	in := decoder{rest: data}
	in.require(string(in.take(int64(len(pieceMagic)))) == pieceMagic)
	p := piece{previous: pieceRef{hash: in.hash(), start: in.number()}, hashState: in.take(in.number())}
	p.data = in.rest
	if in.failed || p.previous.start < 0 || p.previous.start >= end-int64(len(p.data)) {
		return piece{}, errBrokenChain(hash)
	}
	return p, nil
}

func errBrokenChain(hash string) error {
	return fmt.Errorf("%w: %s is not the piece of a file that was expected", blob.ErrLost, hash)
}

func (c content) read(ctx context.Context, blobs blob.Store) ([]byte, error) {
	if c.lastPiece == "" {
		return blobs.Get(ctx, c.hash)
	}
	last, err := readPiece(ctx, blobs, c.lastPiece, c.size)
	if err != nil {
		return nil, err
	}
	rest, err := last.joinedFrom(ctx, blobs, 0, c.size)
	if err != nil {
		return nil, err
	}
	first, err := blobs.Get(ctx, rest.previous.hash)
	if err != nil {
		return nil, err
	}
	if int64(len(first)+len(rest.data)) != c.size {
		return nil, errBrokenChain(rest.previous.hash)
	}
	return slices.Concat(first, rest.data), nil
}

// joinedFrom makes one piece of p, which ends at end, and those before it that start at offset or later.
// It never takes in the plain blob.
func (p piece) joinedFrom(ctx context.Context, blobs blob.Store, offset, end int64) (piece, error) {
	parts := [][]byte{p.data}
	start := end - int64(len(p.data))
	for p.previous.start >= max(offset, 1) {
		before, err := readPiece(ctx, blobs, p.previous.hash, start)
		if err != nil {
			return piece{}, err
		}
		parts = append(parts, before.data)
		start -= int64(len(before.data))
		p.previous = before.previous
	}
	slices.Reverse(parts)
	p.data = slices.Concat(parts...)
	return p, nil
}

// appended returns the content with data at its end, and the one blob to store for that.
func (c content) appended(ctx context.Context, blobs blob.Store, data []byte) (content, []byte, error) {
	if c.size == 0 {
		return contentOf(data), data, nil
	}
	sum, last, err := c.resume(ctx, blobs)
	if err != nil {
		return c, nil, err
	}
	sum.Write(data)
	state, err := sum.(encoding.BinaryMarshaler).MarshalBinary()
	if err != nil {
		return c, nil, err
	}
	size, block := c.size+int64(len(data)), int64(smallBlock)
	if size/largeBlock > c.size/largeBlock {
		block = largeBlock
	}
	added, err := piece{previous: last, hashState: state, data: data}.joinedFrom(ctx, blobs, c.size-c.size%block, size)
	if err != nil {
		return c, nil, err
	}
	stored := added.encode()
	return content{hash: hex.EncodeToString(sum.Sum(nil)), size: size, lastPiece: blob.Hash(stored)}, stored, nil
}

// resume returns a SHA-256 that has taken in the content, and what a further piece must point to.
func (c content) resume(ctx context.Context, blobs blob.Store) (hash.Hash, pieceRef, error) {
	sum := sha256.New()
	if c.lastPiece == "" {
		data, err := blobs.Get(ctx, c.hash)
		sum.Write(data)
		return sum, pieceRef{hash: c.hash}, err
	}
	last, err := readPiece(ctx, blobs, c.lastPiece, c.size)
	if err != nil {
		return nil, pieceRef{}, err
	}
	if sum.(encoding.BinaryUnmarshaler).UnmarshalBinary(last.hashState) != nil || hex.EncodeToString(sum.Sum(nil)) != c.hash {
		return nil, pieceRef{}, errBrokenChain(c.lastPiece)
	}
	return sum, pieceRef{hash: c.lastPiece, start: c.size - int64(len(last.data))}, nil
}
