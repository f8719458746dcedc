package workspace

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"sync"
)

const (
	indexName    = "index"
	clockName    = "clock"
	indexVersion = "dcws-index 3 "
)

// indexHeader ties an index to this boot. A working copy is never synced, so after a
// power cut a file may have the right fingerprint and the wrong contents.
var indexHeader = sync.OnceValue(func() string { return indexVersion + bootID() })

// index is what a working copy held at its last Checkout or Save. It is a cache: losing it costs only time.
type index struct {
	root  string
	nodes map[string][]byte // of that tree
	files map[string]record // by path
	// clock is the file system's time then. A file changed in that same tick could change again unnoticed.
	clock int64
}

type record struct {
	fingerprint fingerprint
	content
	modTime int64 // in the tree, which may be finer than the file system's
}

// trusted returns a file's record if the file is certainly as it was.
func (x *index) trusted(path string, info fs.FileInfo) (record, bool) {
	known, ok := x.files[path]
	return known, ok && known.fingerprint == fingerprintOf(info) && known.fingerprint.changeTime < x.clock
}

// modTime returns the time that a file has in a tree.
func (x *index) modTime(path string, info fs.FileInfo) int64 {
	onDisk := nanoseconds(info.ModTime())
	if known, ok := x.files[path]; ok && known.fingerprint.modTime == onDisk {
		return known.modTime
	}
	return onDisk
}

// readClock returns the time as the file system stamps it, which lags time.Now.
func readClock(home *os.Root) (int64, error) {
	if err := home.WriteFile(clockName, []byte{0}, 0o600); err != nil {
		return 0, err
	}
	info, err := home.Lstat(clockName)
	if err != nil {
		return 0, err
	}
	return fingerprintOf(info).changeTime, nil
}

func emptyIndex() *index { return &index{nodes: map[string][]byte{}, files: map[string]record{}} }

func readIndex(home *os.Root) *index {
	data, err := home.ReadFile(indexName)
	if err != nil || len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return emptyIndex()
	}
	in := decoder{rest: data[crc32.Size:]}
	if in.text() != indexHeader() {
		return emptyIndex()
	}
	x := &index{root: in.hash(), clock: in.number(), nodes: map[string][]byte{}}
	for count := in.number(); count > 0 && !in.failed; count-- {
		hash := in.hash()
		x.nodes[hash] = in.take(in.number())
	}
	count := in.number()
	x.files = make(map[string]record, min(uint64(count), MaxFiles))
	for ; count > 0 && !in.failed; count-- {
		path := in.text()
		onDisk := fingerprint{inode: in.number(), size: in.number(), modTime: in.number(), changeTime: in.number()}
		x.files[path] = record{
			fingerprint: onDisk,
			content:     content{hash: in.hash(), lastPiece: in.hash(), size: in.number(), appendedBytes: in.number()},
			modTime:     in.number(),
		}
	}
	if in.failed {
		return emptyIndex()
	}
	return x
}

// write needs no atomic rename: the checksum exposes a torn index.
func (x *index) write(home *os.Root) error {
	const typicalBytesPerFile = 160
	out := make(encoder, crc32.Size, crc32.Size+typicalBytesPerFile*len(x.files))
	out.text(indexHeader())
	out.hash(x.root)
	out.numbers(x.clock, int64(len(x.nodes)))
	for hash, data := range x.nodes {
		out.hash(hash)
		out.text(string(data))
	}
	out.numbers(int64(len(x.files)))
	for path, known := range x.files {
		out.text(path)
		out.numbers(known.fingerprint.inode, known.fingerprint.size, known.fingerprint.modTime, known.fingerprint.changeTime)
		out.hash(known.hash)
		out.hash(known.lastPiece)
		out.numbers(known.size, known.appendedBytes, known.modTime)
	}
	binary.BigEndian.PutUint32(out, crc32.ChecksumIEEE(out[crc32.Size:]))
	// ext4 starts writing a file to disk at once if it was truncated.
	if err := home.RemoveAll(indexName); err != nil {
		return err
	}
	return home.WriteFile(indexName, out, 0o600)
}
