package engine

import (
	"sync"

	"github.com/durableclause/durableclause/engine/clp/fd"
	"github.com/durableclause/durableclause/engine/clp/linear"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/control"
	"github.com/durableclause/durableclause/engine/library/csv"
	"github.com/durableclause/durableclause/engine/library/database"
	"github.com/durableclause/durableclause/engine/library/dates"
	"github.com/durableclause/durableclause/engine/library/dicts"
	"github.com/durableclause/durableclause/engine/library/grammar"
	"github.com/durableclause/durableclause/engine/library/json"
	"github.com/durableclause/durableclause/engine/library/lists"
	"github.com/durableclause/durableclause/engine/library/markup"
	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/library/names"
	"github.com/durableclause/durableclause/engine/library/regex"
	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/tabling"
	"github.com/durableclause/durableclause/engine/library/terms"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/library/uri"
	"github.com/durableclause/durableclause/engine/library/xpath"
	"github.com/durableclause/durableclause/engine/library/yaml"
	"github.com/durableclause/durableclause/engine/version"
)

func standardParts() []library.Part {
	return []library.Part{
		dml.Part,
		dml.Consulting,
		dml.Version1,
		modules.Part,
		modules.Expansion,
		modules.Record,
		control.Part,
		tabling.Part,
		tabling.Version1,
		database.Part,
		terms.Part.Interruptible(),
		lists.Part.Interruptible(),
		text.Part.Interruptible(),
		uri.Part,
		uri.Version1,
		streams.Part,
		dicts.Part.Interruptible(),
		json.Part.Interruptible(),
		csv.Part,
		markup.Part.Interruptible(),
		xpath.Part.Interruptible(),
		yaml.Part.Interruptible(),
		names.Part.Interruptible(),
		regex.Part.Interruptible(),
		dates.Part,
		grammar.Part,
		fd.Part.Interruptible(),
		linear.Part.Interruptible(),
	}
}

// standardLibraries are compiled at their first use in a process, and only read afterwards.
var standardLibraries = func() map[version.Number]func() *library.Library {
	libraries := map[version.Number]func() *library.Library{}
	for number := version.First; number <= version.Current; number++ {
		libraries[number] = sync.OnceValue(func() *library.Library { return library.Build(number, standardParts()...) })
	}
	return libraries
}()

func standardLibrary(number version.Number) *library.Library { return standardLibraries[number]() }
