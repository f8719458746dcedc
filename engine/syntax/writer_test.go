package syntax

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/term"
)

func TestQuotedTextWritesAsItReads(t *testing.T) {
	for _, text := range []string{
		`[abc,'Abc','a b','','_x','1a','it\'s',[],'[]',{},',','|',;,!,'.',..,'/*','%',→,日本]`,
		`["q\"q","it's","\t\n\\","\x1B\[0m","\x200D\"]`,
		"[1+2*3,(1+2)*3,1-(2-3),2^3^4,(2^3)^4,a:b:c,@ = a,a= @]",
		"[- 1,- - 1,- -1,-a,- -a,1- -1,2* -3,- (a+b),(- 2)^2,-1^2,- 1^2,+1,-[a],- {a}]",
		`[(a:-b,c),(a->b;c),\+a,\+ (a,b),(:-a),(a|b),(dynamic a/1)]`,
		"[f(-),f(:-,a),(+)+(+),- (-),1=(:-),{-},[-|-]]",
		"[x is 1+2,f(x)mod g(y),1 mod (2+3),[a]is[b],(a,b)rem(c,d),a is -1]",
		"[15 percent,(a+b)percent,no no a,no (a+b),'A' 'is a' 'B',1 'is a' 2]",
		"[{a,b},{}(a,b),[a|b],'my f'(x),f(),t{},t{1:a,k: -1,v: (a,b)},t{k:1}.k]",
		"[1r3,-123456789012345678901234567890,1.0e+22]",
	} {
		store := newStore()
		if got := Write(store, mustRead(t, store, text), WriteOptions{Ops: testOps(), Quoted: true}); got != text {
			t.Errorf("\n got %s\nwant %s", got, text)
		}
	}
}

func TestWriteOptions(t *testing.T) {
	for _, test := range []struct {
		text string
		opts WriteOptions
		want string
	}{
		{`f('A b', "s", a-"b")`, WriteOptions{}, "f(A b,s,a-b)"},
		{"[1+2, {a}, - 1]", WriteOptions{IgnoreOps: true}, "[+(1,2),{a},-(1)]"},
		{"['$VAR'(1), '$VAR'(27), '$VAR'('Foo'), '$VAR'(foo)]", WriteOptions{NumberVars: true}, "[B,B1,Foo,$VAR(foo)]"},
		{"'$VAR'(1)", WriteOptions{Quoted: true}, "'$VAR'(1)"},
		{"[1,2,3,4,5,6]", WriteOptions{MaxDepth: 4}, "[1,2,3|...]"},
		{"f(g(h(i(j))), [a,b], 1+2+3+4)", WriteOptions{MaxDepth: 3}, "f(g(h(...)),[a|...],... + ... + 4)"},
		{"a+b", WriteOptions{Priority: 100}, "(a+b)"},
		{"f([a,b], (c,d), e+f)", WriteOptions{SpacingNextArgument: true}, "f([a, b], (c, d), e+f)"},
		{`'\e\U000E0001'`, WriteOptions{Quoted: true, UnicodeEscapes: true}, `'\u001B\U000E0001'`},
		{"[a]", WriteOptions{Quoted: true, NoLists: true}, "'[|]'(a,[])"},
		{"[a]", WriteOptions{DotLists: true}, ".(a,[])"},
		{"@", WriteOptions{FullStop: true}, "@ ."},
	} {
		store := newStore()
		if got := Write(store, mustRead(t, store, test.text), test.opts); got != test.want {
			t.Errorf("%s: got %s, want %s", test.text, got, test.want)
		}
	}
}

func TestWriteVariablesAndObjects(t *testing.T) {
	store := newStore()
	named, unnamed := store.NewVar(), store.NewVar()
	list := store.List(named, unnamed, term.Handle{Kind: "stream", Serial: 7})
	got := Write(store, list, WriteOptions{VariableNames: map[*term.Var]string{named: "Name"}})
	if want := "[Name," + unnamed.Name() + ",<stream>(7)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFormatFloat(t *testing.T) {
	for want, f := range map[string]float64{
		"0.0": 0, "-0.0": math.Copysign(0, -1), "0.1": 0.1, "0.0001": 1e-4, "1.0e-5": 1e-5, "5.0e-324": 5e-324,
		"100000000000000.0": 1e14, "1.0e+15": 1e15, "1000000000000000.5": 1e15 + 0.5, "-1.25e+100": -1.25e100, "-1.0Inf": math.Inf(-1), "1.5NaN": math.NaN(),
	} {
		if got := FormatFloat(f); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCyclicTermsThrow(t *testing.T) {
	for _, text := range []string{"X = f(X)", "X = f(X, a)", "X = [a|X]", "X = [X]", "X = [a|f(X)]", "X = - X", "X = t{k: X}", "X = (a, X)"} {
		store := newStore()
		sides, _ := term.Match(mustRead(t, store, text), term.Equals, 2)
		store.Unify(sides[0], sides[1])
		var thrown *term.Thrown
		if err := term.Try(func() { Write(store, sides[0], WriteOptions{}) }); !errors.As(err, &thrown) {
			t.Errorf("writing %s: %v", text, err)
		}
		if err := term.Try(func() { PortrayClause(store, sides[0], ClauseStyle()) }); !errors.As(err, &thrown) {
			t.Errorf("portraying %s: %v", text, err)
		}
		if got := Write(store, sides[0], WriteOptions{MaxDepth: 5}); !strings.Contains(got, "...") {
			t.Errorf("%s to depth 5 is %s", text, got)
		}
	}
}

func TestExponentialOutputStopsAtTheMemoryLimit(t *testing.T) {
	store := term.NewStore(term.Limits{Gas: 1 << 40, Memory: 1 << 18})
	shared := term.Nil
	for range 100 {
		shared = store.New(term.Minus, shared, shared)
	}
	var limit *term.LimitError
	if err := term.Try(func() { Write(store, shared, WriteOptions{}) }); !errors.As(err, &limit) {
		t.Errorf("got %v", err)
	}
}

// Each text is laid out as SWI-Prolog lays it out.
func TestPortrayClause(t *testing.T) {
	long := strings.Repeat("x", 40)
	for _, text := range []string{
		`f("a", 'B', [1, 2|_], a+b, (a:-b), A, A).`,
		"+ .",
		":- a,\n   b.",
		"a -->\n    [b],\n    { c\n    }.",
		`p(A, B) :-
    q(A, _),
    (   B>1
    ->  r(B),
        !
    ;   s
    *-> \+ t
    ;   \+ ( u,
             v
           )
    ),
    findall(A,
            ( a,
              b
            ),
            _).`,
		"a :-\n    f([ " + long + ",\n        " + long + "\n      | _\n      ],\n      t{ a:" + long + ",\n         b:" + long + "\n       }).",
	} {
		store := newStore()
		if got := PortrayClause(store, mustRead(t, store, text), ClauseStyle()); got != text+"\n" {
			t.Errorf("got\n%swant\n%s", got, text)
		}
	}
}

func BenchmarkWriteAtom(b *testing.B) {
	store := newStore()
	for b.Loop() {
		Write(store, term.True, WriteOptions{Quoted: true})
	}
}
