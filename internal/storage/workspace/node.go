package workspace

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// The stored format. A folder is a node, or "" when it is empty. Numbers are unsigned varints;
// a text is its length and its bytes; a hash is a text of 32 bytes, or of none.
//
//	node    = "dcws" version ('L' count entry… | 'S' summary×16)
//	entry   = name ('f' | 'x') size nanoseconds hash [lastPiece] [appendedBytes] | name 'l' target | name 'd' summary
//	summary = hash names bytes files depth
//
// An entry's letter is a number, to which privateFlag may be added, and piecesFlag and appendedFlag if those fields follow.
// A node has the oldest version that can express it, so that the same files keep the same hash.
//
// A leaf (L) holds up to 64 entries, sorted by name. More are split (S) by the next hex digit of each
// name's SHA-256. So the shape depends on the entries alone, and a change rewrites few, small nodes.
const (
	nodeMagic     = "dcws"
	firstVersion  = 1
	formatVersion = 2 // adds appendedFlag
	leafTag       = 'L'
	splitTag      = 'S'
	leafEntries   = 64
	splitParts    = 16
	privateFlag   = 1 << 7
	piecesFlag    = 1 << 8
	appendedFlag  = 1 << 9
)

type kind byte

const (
	plainFile      kind = 'f'
	executableFile kind = 'x'
	symlink        kind = 'l'
	directory      kind = 'd'
)

func (k kind) isFile() bool { return k == plainFile || k == executableFile }

// summary points to a folder's node, or to one part of it.
type summary struct {
	hash  string
	names int64 // directly in it
	usage usage
}

type entry struct {
	name    string
	kind    kind
	private bool // closed to the group and to others; never a link

	content // of a file
	modTime int64

	target string // of a link

	contents summary // of a folder
}

func (e entry) usage() usage {
	inside := e.contents.usage
	return usage{bytes: e.size + inside.bytes, files: 1 + inside.files, depth: 1 + inside.depth}
}

// tag is the entry's kind with its flags.
func (e entry) tag() int64 {
	tag := int64(e.kind)
	if e.private {
		tag |= privateFlag
	}
	if e.lastPiece != "" {
		tag |= piecesFlag
	}
	if e.appendedBytes > 0 {
		tag |= appendedFlag
	}
	return tag
}

func byName(a, b entry) int { return strings.Compare(a.name, b.name) }

func isName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\x00")
}

// nanoseconds clamps a time to what the format and os.Chtimes can hold.
func nanoseconds(t time.Time) int64 {
	switch {
	case t.Unix() < 0:
		return 0
	case t.After(time.Unix(0, math.MaxInt64)):
		return math.MaxInt64
	}
	return t.UnixNano()
}

// node has entries or parts, never both.
type node struct {
	entries []entry
	parts   []summary
}

func partFor(name string, level int) int {
	pair := sha256.Sum256([]byte(name))[level/2]
	if level%2 == 0 {
		return int(pair >> 4)
	}
	return int(pair & 0xf)
}

// totals is the node's summary without the hash.
func (n node) totals() summary {
	total := summary{names: int64(len(n.entries))}
	for _, e := range n.entries {
		total.usage.add(e.usage())
	}
	for _, part := range n.parts {
		total.names += part.names
		total.usage.add(part.usage)
	}
	return total
}

func (n node) version() byte {
	if slices.ContainsFunc(n.entries, func(e entry) bool { return e.appendedBytes > 0 }) {
		return formatVersion
	}
	return firstVersion
}

func (n node) encode() []byte {
	out := append(encoder(nodeMagic), n.version())
	if n.parts != nil {
		out = append(out, splitTag)
		for _, part := range n.parts {
			out.summary(part)
		}
		return out
	}
	out = binary.AppendUvarint(append(out, leafTag), uint64(len(n.entries)))
	for _, e := range n.entries {
		out.text(e.name)
		out.numbers(e.tag())
		switch e.kind {
		case symlink:
			out.text(e.target)
		case directory:
			out.summary(e.contents)
		default:
			out.numbers(e.size, e.modTime)
			out.hash(e.hash)
			if e.lastPiece != "" {
				out.hash(e.lastPiece)
			}
			if e.appendedBytes > 0 {
				out.numbers(e.appendedBytes)
			}
		}
	}
	return out
}

func decodeNode(hash string, data []byte) (node, error) {
	in := decoder{rest: data}
	var n node
	in.require(string(in.take(int64(len(nodeMagic)))) == nodeMagic)
	if version := in.number(); !in.failed && version != firstVersion && version != formatVersion {
		return n, fmt.Errorf("workspace %s has format %d, and this build reads format %d: upgrade it", hash, version, formatVersion)
	}
	switch in.number() {
	case splitTag:
		for range splitParts {
			n.parts = append(n.parts, in.summary())
		}
	case leafTag:
		n.entries = make([]entry, min(uint64(in.number()), leafEntries))
		for i := range n.entries {
			n.entries[i] = in.entry()
			in.require(i == 0 || n.entries[i-1].name < n.entries[i].name)
		}
	default:
		in.failed = true
	}
	if in.failed || len(in.rest) > 0 {
		return node{}, fmt.Errorf("%w: %s is not a workspace's folder", blob.ErrLost, hash)
	}
	return n, nil
}

func (out *encoder) summary(s summary) {
	out.hash(s.hash)
	out.numbers(s.names, s.usage.bytes, s.usage.files, s.usage.depth)
}

func (in *decoder) summary() summary {
	return summary{hash: in.hash(), names: in.number(), usage: usage{bytes: in.number(), files: in.number(), depth: in.number()}}
}

func (in *decoder) entry() entry {
	name, tag := in.text(), in.number()
	e := entry{name: name, kind: kind(tag &^ (privateFlag | piecesFlag | appendedFlag)), private: tag&privateFlag != 0}
	in.require(isName(e.name))
	switch e.kind {
	case symlink:
		e.target = in.text()
	case directory:
		e.contents = in.summary()
	default:
		in.require(e.kind.isFile())
		e.size = in.number()
		e.modTime = in.number()
		e.hash = in.hash()
		if tag&piecesFlag != 0 {
			e.lastPiece = in.hash()
		}
		if tag&appendedFlag != 0 {
			e.appendedBytes = in.number()
			in.require(e.appendedBytes <= e.size)
		}
	}
	in.require(e.tag() == tag)
	return e
}
