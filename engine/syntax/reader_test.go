package syntax

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/term"
)

func newStore() *term.Store { return term.NewStore(term.Unlimited) }

func testOps() *Ops {
	ops := DefaultOps()
	ops.Define(200, XF, "percent")
	ops.Define(200, YF, "++")
	ops.Define(500, YFX, "++")
	ops.Define(200, FY, "no")
	ops.Define(700, XFX, "is a")
	return ops
}

func mustRead(t testing.TB, store *term.Store, text string) term.Term {
	t.Helper()
	clause, err := ReadTerm(store, text, &Options{Ops: testOps()})
	if err != nil {
		t.Fatalf("reading %.200q: %v", text, err)
	}
	return clause.Term
}

// readAll returns the canonical text of each clause, or the line of its error.
func readAll(t testing.TB, text string) []string {
	t.Helper()
	store := newStore()
	reader := NewReader(store, NewSource("a.dml", text), nil)
	var results []string
	for {
		var mistake *Error
		switch clause, err := reader.Next(); {
		case errors.Is(err, io.EOF):
			return results
		case errors.As(err, &mistake):
			results = append(results, fmt.Sprintf("error on %d", mistake.Line))
		default:
			results = append(results, WriteCanonical(store, clause.Term))
		}
	}
}

func TestReadTerm(t *testing.T) {
	for _, test := range [][2]string{
		{"", "end_of_file"},
		{"a. b", "a"},
		{"a :- b, c ; d -> e", ":-(a,;(','(b,c),->(d,e)))"},
		{"1 - 2 - 3 * 4 ^ 5 ^ 6", "-(-(1,2),*(3,^(4,^(5,6))))"},
		{"[-1, - 1, -(1), +1, a -1, a - -1, -1^2, - 1^2]", "[-1,-(1),-(1),+(1),-(a,1),-(a,-1),^(-1,2),-(^(1,2))]"},
		{`[- - a, - - -, - = -, * * *, - * a, \+ (a, b)]`, `[-(-(a)),-(-(-)),=(-,-),*(*,*),*(-,a),\+(','(a,b))]`},
		{"[table = 1, X = dynamic, - | -]", "[=(table,1),=(_,dynamic),-|-]"},
		{"f(a :- b, dynamic c, d | e, :-)", "f(:-(a,b),dynamic(c),'|'(d,e),:-)"},
		{"a =(b, c)", "=(a,','(b,c))"},
		{"[1 percent + 2, a ++ ++, a ++ b, a 'is a' b]", "[+(percent(1),2),++(++(a)),++(a,b),'is a'(a,b)]"},
		{"[[ ], '[]', { }, '[|]'(a, []), {a, b}, {}(a, b), f()]", "[[],'[]',{},[a],{}(','(a,b)),{}(a,b),f()]"},
		{"f(X, _, _Y, _Y, _, X, Élan)", "f(A,_,B,B,_,A,_)"},
		{"[t{b: 1, 'A': [], 3: x}, T{}, T, _{-1: -1}]", "[t{3:x,'A':[],b:1},A{},A,_{-1: -1}]"},
		{"X.put(a, 1).table-X.K", "-('.'('.'(A,put(a,1)),table),'.'(A,_))"},
		{"[0'a, 0' , 0''', 0'\\n, 0'é, 0'., 0'%]", "[97,32,39,10,233,46,37]"},
		{"[0xFf, 0o17, 0b11, 36'Zz, 007, 1_000, 1_\n 000, 1 000 000, ٣٤]", "[255,15,3,1295,7,1000,1000,1000000,34]"},
		{"[1e3, 1.5E-3, 2.5e+2, 1.0Inf, -1.0Inf, 1.5NaN, -0.0]", "[1000.0,0.0015,250.0,1.0Inf,-1.0Inf,1.5NaN,-0.0]"},
		{"[2r4, -1r3, 4r2, 123456789012345678901234567890]", "[1r2,-1r3,2,123456789012345678901234567890]"},
		{`"\x41\\101\\u00e9\U0001F600\e\s\0\\"\'""'"`, `"AAé😀\x1B\ \x0\\"'\"'"`},
		{"\"a\\\nb\\c \n c\nd\"", `"abc\nd"`},
		{"`a``b`", "[97,96,98]"},
		{"/* a. */ f( % b.\n '%', \"/*\").% c", `f('%',"/*")`},
		{"[größe, 日本語, →, +→, é\u0301]", "[größe,'日本語','→','+→','é\u0301']"},
	} {
		store := newStore()
		if got := WriteCanonical(store, mustRead(t, store, test[0])); got != test[1] {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]term.Term{
		"+1": term.Integer(1), "-0'a": term.Integer(-97), "0x1A": term.Integer(26), "1e2": term.Float(100),
		"-9223372036854775808": term.Integer(-1 << 63),
		"":                     nil, "-": nil, "- 1": nil, " 1": nil, "1 ": nil, "1.": nil, ".5": nil, "+-1": nil,
		"inf": nil, "1e400": nil, "1r0": nil, "0'": nil, `0'\`: nil, "12abc": nil,
	} {
		if got, ok := ParseNumber(newStore(), text); got != want || ok != (want != nil) {
			t.Errorf("ParseNumber(%q) = %v, %v; want %v", text, got, ok, want)
		}
	}
}

func TestReaderSeesChangedOptions(t *testing.T) {
	store, opts := newStore(), &Options{}
	reader := NewReader(store, NewSource("", strings.Repeat(`"hi". `, 4)), opts)
	for quotes, want := range []string{QuotesString: `"hi"`, QuotesCodes: "[104,105]", QuotesChars: "[h,i]", QuotesAtom: "hi"} {
		opts.DoubleQuotes = Quotes(quotes)
		clause, err := reader.Next()
		if err != nil || WriteCanonical(store, clause.Term) != want {
			t.Errorf("got %v, %v; want %s", clause.Term, err, want)
		}
	}
}

func TestFilePreamble(t *testing.T) {
	got := readAll(t, "\uFEFF#!/usr/bin/env dcctl\r% A lone CR ends a line too.\ra(\"x\r\ny\").\r\n")
	if want := []string{`a("x\ny")`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyProgramTextIsInterned(t *testing.T) {
	clause, _ := ReadTerm(newStore(), "read_while_running", nil)
	if again := newStore().Atom("read_while_running"); again != term.UninternedAtom("read_while_running") || clause.Term != again {
		t.Errorf("read as %#v, and is now %#v", clause.Term, again)
	}
	clause, _ = ReadTerm(newStore(), "read_from_a_program", &Options{ProgramText: true})
	if _, ok := clause.Term.(term.Atom); !ok {
		t.Errorf("program text read as %#v", clause.Term)
	}
}

func TestLayoutAndVariables(t *testing.T) {
	const text = ` p(X, [a, b|T]) :- (q, - X), _{z: 1, k: _} .`
	store := newStore()
	clause, err := ReadTerm(store, text, &Options{Layout: true})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	store.Walk(clause.Term, func(sub term.Term) bool {
		if c, ok := sub.(*term.Compound); ok {
			var parts []string
			for _, span := range append([]Span{clause.Layout[c].Span}, clause.Layout[c].Args...) {
				parts = append(parts, text[span.Start:span.End])
			}
			got = append(got, strings.Join(parts, " ~ "))
		}
		return true
	})
	want := []string{
		"p(X, [a, b|T]) :- (q, - X), _{z: 1, k: _} ~ p(X, [a, b|T]) ~ (q, - X), _{z: 1, k: _}",
		"p(X, [a, b|T]) ~ X ~ [a, b|T]",
		"[a, b|T] ~ a ~ b|T]",
		"b|T] ~ b ~ T",
		"(q, - X), _{z: 1, k: _} ~ (q, - X) ~ _{z: 1, k: _}",
		"q, - X ~ q ~ - X",
		"- X ~ X",
		"_{z: 1, k: _} ~ _ ~ k ~ _ ~ z ~ 1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("layout:\n%s", strings.Join(got, "\n"))
	}
	for i := range clause.Vars {
		clause.Vars[i].Var = nil
	}
	if want := []NamedVar{{"X", nil, 2, Span{3, 4}}, {"T", nil, 1, Span{12, 13}}}; !slices.Equal(clause.Vars, want) {
		t.Errorf("variables: %v", clause.Vars)
	}
}

func TestReadPrefixPaysOnlyForWhatItReads(t *testing.T) {
	store := term.NewStore(term.Limits{Gas: 100, Memory: 1 << 20})
	text := "a(1). b c. d.\n" + strings.Repeat("more. ", 100_000)
	for _, want := range []struct {
		used  string
		fails bool
	}{{"a(1).", false}, {" b c.", true}, {" d.", false}} {
		_, used, err := ReadPrefix(store, text, nil)
		if text[:used] != want.used || (err != nil) != want.fails {
			t.Errorf("read %.20q, %v; want %v", text[:used], err, want)
		}
		text = text[used:]
	}
	if _, _, err := ReadPrefix(store, " % nothing\n", nil); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

func TestLongChainsReadAndWriteBack(t *testing.T) {
	const n = 20_000
	for _, text := range []string{
		"a:-" + strings.Repeat("b,", n) + "c",
		strings.Repeat("1+", n) + "2",
		strings.Repeat("- ", n) + "1",
		"[" + strings.Repeat("a,", n) + "b]",
		strings.Repeat("f(", MaxNesting) + "a" + strings.Repeat(")", MaxNesting),
	} {
		store := newStore()
		if got := Write(store, mustRead(t, store, text), WriteOptions{}); got != text {
			t.Errorf("%.30s came back as %.30s", text, got)
		}
	}
}

func TestHostileTextCostsLinearGas(t *testing.T) {
	for _, piece := range []string{"(", "'", "\\\"a).\n", "a(\"b).\n", "a\n", "a b. ", "/*", "1_ ", "- * ", "0'", "\xff", "t{a:"} {
		text := strings.Repeat(piece, 20_000)
		reader := NewReader(term.NewStore(term.Limits{Gas: int64(2 * len(text)), Memory: 1 << 30}), NewSource("", text), nil)
		err := term.Try(func() {
			for _, err := reader.Next(); !errors.Is(err, io.EOF); {
				_, err = reader.Next()
			}
		})
		if err != nil {
			t.Errorf("%q: %v", piece, err)
		}
	}
}

func TestReadingStopsAtTheLimits(t *testing.T) {
	text := "[" + strings.Repeat("a,", 100_000) + "b]"
	for resource, limits := range map[string]term.Limits{
		"gas":    {Gas: 1000, Memory: 1 << 30},
		"memory": {Gas: 1 << 30, Memory: 1 << 20},
	} {
		var limit *term.LimitError
		err := term.Try(func() { mustRead(t, term.NewStore(limits), text) })
		if !errors.As(err, &limit) || limit.Resource != resource {
			t.Errorf("want the %s limit, got %v", resource, err)
		}
	}
}

func BenchmarkRead200Lines(b *testing.B) {
	text := strings.Repeat(`% Summarise one topic.
summary(Topic, [First|Rest]) :-
    exec(search(query: Topic, max: 5), Found),
    ( Found.count > 0 -> task("Summarise {Found}", First) ; First = none ),
    maplist(check, Rest).
`, 40)
	for b.Loop() {
		reader := NewReader(newStore(), NewSource("a.dml", text), &Options{ProgramText: true, Layout: true})
		for range 40 {
			if _, err := reader.Next(); err != nil {
				b.Fatal(err)
			}
		}
	}
}
