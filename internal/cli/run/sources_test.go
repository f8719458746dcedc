package run

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/citation"
)

func TestAQuotesContextIsCutBetweenWords(t *testing.T) {
	const word = " thirteenchars"
	for _, c := range []struct{ around, want string }{
		{" short ", "short »it« short"},
		{strings.Repeat(word, 8) + " ", "…" + strings.Repeat(word, 5) + " »it«" + strings.Repeat(word, 5) + " …"},
		{strings.Repeat("港", 40), "…" + strings.Repeat("港", 26) + "»it«" + strings.Repeat("港", 26) + "…"},
	} {
		if got := inContext(durableclause.Quote{Excerpt: citation.Excerpt{Before: c.around, Text: "it", After: c.around}}); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
