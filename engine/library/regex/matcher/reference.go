package matcher

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// firstSet returns the first of the groups that is set, or none.
func (s *search) firstSet(groups []int) int {
	s.work += len(groups)
	for _, group := range groups {
		if s.registers[2*group] != none {
			return group
		}
	}
	return none
}

func (s *search) passReference(in *instruction, position int) int {
	group := s.firstSet(in.groups)
	if group == none {
		if s.program.Flags.Has(pattern.UnsetReferencesMatch) {
			return position
		}
		return none
	}
	wanted := s.text[s.registers[2*group]:s.registers[2*group+1]]
	if !in.caseless {
		return s.passText(wanted, position)
	}
	for wanted != "" {
		s.work += workPerStep
		_, wantedSize := utf8.DecodeRuneInString(wanted)
		_, size := utf8.DecodeRuneInString(s.text[position:])
		if !strings.EqualFold(wanted[:wantedSize], s.text[position:position+size]) {
			return none
		}
		wanted = wanted[wantedSize:]
		position += size
	}
	return position
}

func (s *search) passGrapheme(position int) int {
	const workPerByte = 8
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(s.text[position:], -1)
	s.work += workPerByte * len(cluster)
	if cluster == "" {
		return none
	}
	return position + len(cluster)
}
