package uri

import (
	"embed"
	"io/fs"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/version"
)

//go:embed version1/version1.pl
var version1 embed.FS

// Version1 takes addresses apart as the first version did: it cut an IPv6 host at its
// first colon, and read any Prolog number as a port.
var Version1 = func() library.Part {
	folder, _ := fs.Sub(version1, "version1")
	return library.Part{Prolog: folder, Until: version.LibraryCorrections}
}()
