// Package version lists the changes to what a skill computes. A run keeps the
// version that it started under, so that its journal replays in every later release.
//
// Code that must act as it once did asks Has for one of the changes below.
// Nothing else in the engine compares versions.
package version

import "fmt"

// Number is a version of the engine.
type Number int

const (
	// First is the version of a stored skill that names none.
	First Number = 1
	// Current is the version of new runs.
	Current Number = 2
)

// Change is a difference between two versions. Its text is its name in '$has_change'/1.
type Change string

// Each comment says how the engine acted before.
const (
	// NumbersInText: a string of one character was its code in arithmetic, and other text an error.
	NumbersInText Change = "numbers_in_text"

	// TypedParams: a parameter kept the type that it was given in, whatever its default.
	TypedParams Change = "typed_params"

	// FieldPlaceholders: {Dict.key} was plain text.
	FieldPlaceholders Change = "field_placeholders"

	// ListAnswers: a list as the answer was written as a Prolog term, and row/3 gave a JSON array as a string.
	ListAnswers Change = "list_answers"

	// Modules: there was one module, Module:Goal called Goal, and include/1 was consult/1.
	Modules Change = "modules"

	// Expansion: both sides of :- if were loaded, and term_expansion/2 and goal_expansion/2 were plain predicates.
	Expansion Change = "expansion"

	// CheckedDirectives: a directive, library or flag that the engine did not support did nothing, and a directive that threw only warned.
	CheckedDirectives Change = "checked_directives"

	// CheckedOptions: an option that a predicate did not support was ignored, and predicate_property/2 failed on such a property.
	CheckedOptions Change = "checked_options"

	// LibraryCorrections: some library predicates gave other results than SWI-Prolog's.
	LibraryCorrections Change = "library_corrections"

	// Tabling: a tabled predicate ran its clauses again until nothing changed, and had no mode last or sum.
	Tabling Change = "tabling"

	// TimeLimits: call_with_time_limit/2 set no limit.
	TimeLimits Change = "time_limits"

	// PerlPatterns: regular expressions were those of RE2, and threw on look-around and back-references.
	PerlPatterns Change = "perl_patterns"

	// FewerChoices: a call looked less far ahead for clauses that cannot match, so it left more choices and a cleanup ran later.
	FewerChoices Change = "fewer_choices"

	// DeterminismMarks: $/0 and $/1 were not built in, so a skill could define them.
	DeterminismMarks Change = "determinism_marks"

	// VariableNumbers: the library made more or fewer variables, so they had other numbers. Those cannot be
	// made again, so a replay does not compare the requests that may show one.
	VariableNumbers Change = "variable_numbers"

	// ErrorContexts: the context of a library predicate's error was unbound.
	ErrorContexts Change = "error_contexts"

	// TracePorts: a trace had an event for each call, and none for exits, failures or tests.
	TracePorts Change = "trace_ports"
)

// since has the first version with each change.
var since = map[Change]Number{
	NumbersInText:      2,
	TypedParams:        2,
	FieldPlaceholders:  2,
	ListAnswers:        2,
	Modules:            2,
	Expansion:          2,
	CheckedDirectives:  2,
	CheckedOptions:     2,
	LibraryCorrections: 2,
	Tabling:            2,
	TimeLimits:         2,
	PerlPatterns:       2,
	FewerChoices:       2,
	DeterminismMarks:   2,
	VariableNumbers:    2,
	ErrorContexts:      2,
	TracePorts:         2,
}

// Has reports whether this version has a change.
func (n Number) Has(change Change) bool {
	first, known := since[change]
	if !known {
		panic("version: there is no change " + string(change))
	}
	return n >= first
}

// Check returns an error unless this build can act as that version.
func (n Number) Check() error {
	if n < First || n > Current {
		return fmt.Errorf("the skill needs version %d of the engine, and this build has versions %d to %d", n, First, Current)
	}
	return nil
}
