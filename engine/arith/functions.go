package arith

import (
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

var constants = byAtom(map[string]constant{
	"pi":                 fixed(term.Float(math.Pi)),
	"e":                  fixed(term.Float(math.E)),
	"inf":                fixed(term.Float(math.Inf(1))),
	"infinite":           fixed(term.Float(math.Inf(1))),
	"nan":                fixed(term.Float(math.NaN())),
	"epsilon":            fixed(term.Float(0x1p-52)),
	"max_integer":        fixed(term.Integer(math.MaxInt64)),
	"min_integer":        fixed(term.Integer(math.MinInt64)),
	"max_tagged_integer": fixed(term.Integer(1<<56 - 1)),
	"min_tagged_integer": fixed(term.Integer(-(1 << 56))),
	"random_float":       func(s *term.Store) term.Term { return s.RandomFloat() },
})

var unaries = byAtom(map[string]unary{
	"-":                     Negate,
	"+":                     identity,
	"eval":                  identity,
	"abs":                   abs,
	"sign":                  sign,
	"succ":                  func(s *term.Store, x term.Term) term.Term { return Add(s, integer(s, x), term.Integer(1)) },
	"float":                 func(s *term.Store, x term.Term) term.Term { return term.Float(ToFloat(s, x)) },
	"integer":               round,
	"round":                 round,
	"floor":                 floor,
	"ceiling":               ceiling,
	"ceil":                  ceiling,
	"truncate":              truncate,
	"trunc":                 truncate,
	"float_integer_part":    integerPart,
	"float_fractional_part": func(s *term.Store, x term.Term) term.Term { return Subtract(s, x, integerPart(s, x)) },
	"rational":              func(s *term.Store, x term.Term) term.Term { return term.FromRat(exact(s, x)) },
	"rationalize":           Rationalize,
	"numerator":             func(s *term.Store, x term.Term) term.Term { return term.FromBig(rational(s, x).Num()) },
	"denominator":           func(s *term.Store, x term.Term) term.Term { return term.FromBig(rational(s, x).Denom()) },
	"\\":                    func(s *term.Store, x term.Term) term.Term { return Subtract(s, term.Integer(-1), integer(s, x)) },
	"msb":                   func(s *term.Store, x term.Term) term.Term { return term.Integer(positive(s, x).BitLen() - 1) },
	"lsb":                   func(s *term.Store, x term.Term) term.Term { return term.Integer(positive(s, x).TrailingZeroBits()) },
	"popcount":              popcount,
	"random":                func(s *term.Store, x term.Term) term.Term { return s.RandomBelow(positive(s, x)) },
	"sqrt":                  floatFunction(math.Sqrt),
	"sin":                   elementary(sine),
	"cos":                   elementary(cosine),
	"tan":                   elementary(tangent),
	"cot":                   elementary(func(x float64) float64 { return 1 / tangent(x) }),
	"asin":                  elementary(arcSine),
	"acos":                  elementary(arcCosine),
	"atan":                  elementary(arcTangent),
	"acot":                  elementary(func(x float64) float64 { return arcTangent(1 / x) }),
	"sinh":                  elementary(hyperbolicSine),
	"cosh":                  elementary(hyperbolicCosine),
	"tanh":                  elementary(hyperbolicTangent),
	"asinh":                 floatFunction(math.Asinh),
	"acosh":                 floatFunction(math.Acosh),
	"atanh":                 floatFunction(math.Atanh),
	"acoth":                 floatFunction(func(x float64) float64 { return math.Atanh(1 / x) }),
	"erf":                   floatFunction(math.Erf),
	"erfc":                  floatFunction(math.Erfc),
	"lgamma":                floatFunction(func(x float64) float64 { y, _ := math.Lgamma(x); return y }),
	"exp":                   elementary(exp),
	"log":                   elementary(naturalLog),
	"log2":                  elementary(logarithm(ln2)),
	"log10":                 elementary(logarithm(ln10)),
})

var binaries = byAtom(map[string]binary{
	"+":          Add,
	"-":          Subtract,
	"*":          Multiply,
	"/":          Divide,
	"plus":       Add,
	"//":         division("//", func(x, y term.Integer) term.Integer { return x / y }, (*big.Int).Quo),
	"rem":        division("rem", func(x, y term.Integer) term.Integer { return x % y }, (*big.Int).Rem),
	"div":        division("div", FloorDiv, bigFloorDiv),
	"mod":        division("mod", FloorMod, bigFloorMod),
	"rdiv":       divideExactly,
	"min":        extreme(-1),
	"max":        extreme(+1),
	"**":         power,
	"^":          power,
	">>":         func(s *term.Store, x, y term.Term) term.Term { return shiftLeft(s, x, Negate(s, integer(s, y))) },
	"<<":         shiftLeft,
	"/\\":        bySize(func(x, y term.Integer) term.Integer { return x & y }, (*big.Int).And),
	"\\/":        bySize(func(x, y term.Integer) term.Integer { return x | y }, (*big.Int).Or),
	"xor":        bySize(func(x, y term.Integer) term.Integer { return x ^ y }, (*big.Int).Xor),
	"gcd":        bySize(smallGCD, gcd),
	"lcm":        onIntegers(lcm),
	"getbit":     getBit,
	"cmpr":       func(s *term.Store, x, y term.Term) term.Term { return term.Integer(exact(s, x).Cmp(exact(s, y))) },
	"atan2":      angleOf,
	"atan":       angleOf,
	"copysign":   floatFunction2(math.Copysign),
	"nexttoward": floatFunction2(math.Nextafter),
	"log": func(s *term.Store, base, x term.Term) term.Term {
		return Divide(s, elementary(naturalLog)(s, x), elementary(naturalLog)(s, base))
	},
})

func byAtom[F constant | unary | binary](named map[string]F) map[term.Atom]F {
	table := make(map[term.Atom]F, len(named))
	for _, name := range ordered.Keys(named) {
		table[term.Intern(name)] = named[name]
	}
	return table
}

func fixed(value term.Term) constant { return func(*term.Store) term.Term { return value } }

func identity(_ *term.Store, x term.Term) term.Term { return x }
