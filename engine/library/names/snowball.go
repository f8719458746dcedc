package names

import (
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/porter"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

type stemmer struct {
	name string
	// codes are the language's names in ISO 639.
	codes []string
	stem  func(*snowballstem.Env) bool
}

var stemmers = []stemmer{
	{name: "danish", codes: []string{"da", "dan"}, stem: danish.Stem},
	{name: "dutch", codes: []string{"nl", "dut", "nld"}, stem: dutch.Stem},
	{name: "english", codes: []string{"en", "eng"}, stem: english.Stem},
	{name: "finnish", codes: []string{"fi", "fin"}, stem: finnish.Stem},
	{name: "french", codes: []string{"fr", "fre", "fra"}, stem: french.Stem},
	{name: "german", codes: []string{"de", "ger", "deu"}, stem: german.Stem},
	{name: "hungarian", codes: []string{"hu", "hun"}, stem: hungarian.Stem},
	{name: "italian", codes: []string{"it", "ita"}, stem: italian.Stem},
	{name: "norwegian", codes: []string{"no", "nor"}, stem: norwegian.Stem},
	{name: "porter", stem: porter.Stem},
	{name: "portuguese", codes: []string{"pt", "por"}, stem: portuguese.Stem},
	{name: "romanian", codes: []string{"ro", "rum", "ron"}, stem: romanian.Stem},
	{name: "russian", codes: []string{"ru", "rus"}, stem: russian.Stem},
	{name: "spanish", codes: []string{"es", "esl", "spa"}, stem: spanish.Stem},
	{name: "swedish", codes: []string{"sv", "swe"}, stem: swedish.Stem},
	{name: "turkish", codes: []string{"tr", "tur"}, stem: turkish.Stem},
}

func defineSnowball(l *machine.Library) {
	l.Define("snowball", 3, func(m *machine.Machine, args []term.Term) bool {
		name := library.AtomName(m, args[0])
		at := slices.IndexFunc(stemmers, func(s stemmer) bool { return s.name == name || slices.Contains(s.codes, name) })
		if at < 0 {
			panic(m.DomainError("snowball_algorithm", args[0]))
		}
		word := text.Proper(m, args[1])
		payForStemming(m, word)
		env := snowballstem.NewEnv(word)
		stemmers[at].stem(env)
		return text.Atom.Give(m, args[2], strings.ToValidUTF8(env.Current(), ""))
	})
	l.Define("snowball_current_algorithm", 1, func(m *machine.Machine, args []term.Term) bool {
		return library.Each(m, args, len(stemmers), func(i int) bool { return m.Unify(args[0], m.Atom(stemmers[i].name)) })
	})
}
