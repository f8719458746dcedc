package modules

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// Status says what loading a library does.
type Status int

const (
	// Unknown is an error, since the library might have changed what the rest of the source means.
	Unknown Status = iota
	// Present libraries are always loaded.
	Present
	// Needless ones only make SWI-Prolog faster or serve its tools.
	Needless
	// Absent ones are known to add nothing but predicates, so a skill that does not call those can do without.
	Absent
)

var (
	needless = strings.Fields("apply_macros autoload plunit pldoc pldoc/doc_modes predicate_options portray_text statistics")
	absent   = strings.Fields(`
		base32 broadcast check date_time double_metaphone edinburgh explain fastrw files filesex hashtable
		http/http_client http/http_json http/http_open http/http_ssl_plugin intercept iostream lazy_lists main make
		memfile modules nb_rbtrees operators optparse pio pprint process prolog_clause prolog_code prolog_source
		prolog_xref pure_input quintus readln shell simplex snowball socket ssl term_to_json thread_pool tty unix writef
		www_browser zlib`)
)

// StatusOf returns the status of library(path).
func StatusOf(l *machine.Library, path string) Status {
	switch {
	case l.HasModule(path):
		return Present
	case slices.Contains(needless, path):
		return Needless
	case slices.Contains(absent, path):
		return Absent
	}
	return Unknown
}

// LibraryPath returns the text of Path in library(Path).
func LibraryPath(s *term.Store, path term.Term) string {
	if term.IsVar(path) {
		panic(s.InstantiationError())
	}
	return syntax.Write(s, path, syntax.WriteOptions{})
}
