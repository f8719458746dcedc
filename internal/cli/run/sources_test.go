package run

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/citation"
)

func TestAQuotesContextIsCutBetweenWords(t *testing.T) {
	for around, want := range map[string]string{
		" short ": "short »it« short",
		strings.Repeat(" thirteenchars", 8) + " ": "…" + strings.Repeat(" thirteenchars", 5) + " »it«" + strings.Repeat(" thirteenchars", 5) + " …",
		strings.Repeat("港", 40):                   "…" + strings.Repeat("港", 26) + "»it«" + strings.Repeat("港", 26) + "…",
	} {
		if got := inContext(durableclause.Quote{Excerpt: citation.Excerpt{Before: around, Text: "it", After: around}}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
