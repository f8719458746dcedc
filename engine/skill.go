package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"

	"github.com/durableclause/durableclause/engine/version"
)

// Skill is the source of a program: its own file, and those it consults or links.
type Skill struct {
	// Name is the key in Files of the skill's own file.
	Name  string            `json:"name"`
	Files map[string]string `json:"files"`
	// Engine is the version of the engine whose meaning the skill has. Zero is the current one. In JSON it is the first
	// version that is left out, since all that was stored under that version names none.
	Engine version.Number `json:"engine,omitempty"`
}

// SourceName is that of a skill which is given as text alone.
const SourceName = "skill.dml"

// SkillOf returns the skill that has this text and no other file.
func SkillOf(source string) Skill {
	return Skill{Name: SourceName, Files: map[string]string{SourceName: source}}
}

// Version returns the skill's Engine, and never zero.
func (s Skill) Version() version.Number { return cmp.Or(s.Engine, version.Current) }

// WithoutVersion returns the skill as JSON has it without a version, for comparing what a user has chosen.
func (s Skill) WithoutVersion() Skill {
	if s.Name != "" {
		s.Engine = version.First
	}
	return s
}

// Equal reports whether two skills have the same source and the same meaning.
func (s Skill) Equal(other Skill) bool {
	return s.Name == other.Name && s.Version() == other.Version() && maps.Equal(s.Files, other.Files)
}

// Open returns the text of one of the skill's files.
func (s Skill) Open(name string) (string, error) {
	if text, ok := s.Files[name]; ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

// skillFields is a Skill without its methods.
type skillFields Skill

// MarshalJSON writes out the current version, so that what is stored keeps it.
func (s Skill) MarshalJSON() ([]byte, error) {
	s.Engine = s.Version()
	if s.Engine == version.First || s.Name == "" {
		s.Engine = 0
	}
	return encodeUnescaped(skillFields(s))
}

// encodeUnescaped leaves <, > and & for the caller's encoder to escape or not.
func encodeUnescaped[T skillFields | compactorFields](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// UnmarshalJSON also takes a string, for SkillOf, so that a run is easy to start by hand.
func (s *Skill) UnmarshalJSON(data []byte) (err error) {
	var read Skill
	if bytes.HasPrefix(data, []byte(`"`)) {
		var source string
		err = json.Unmarshal(data, &source)
		read = SkillOf(source)
	} else {
		err = json.Unmarshal(data, (*skillFields)(&read))
	}
	if read.Name != "" {
		read.Engine = cmp.Or(read.Engine, version.First)
	}
	*s = read
	return err
}
