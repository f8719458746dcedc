package runflags

import (
	"fmt"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/cli/factory"
)

// NoteOlderEngine tells whoever retries or forks that the skill keeps an older meaning, and how to get today's.
func NoteOlderEngine(f *factory.Factory, skill engine.Skill) {
	if skill.Version() < version.Current {
		f.Note(fmt.Sprintf("%s keeps the meaning that it had under version %d of the engine; give it again with --skill for today's",
			skill.Name, skill.Version()))
	}
}
