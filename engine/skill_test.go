package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/version"
)

func TestAStoredSkillKeepsItsVersion(t *testing.T) {
	const withoutVersion = `{"name":"skill.dml","files":{"skill.dml":"a."}}`
	current := fmt.Sprintf(`{"name":"skill.dml","files":{"skill.dml":"a."},"engine":%d}`, version.Current)
	for number, want := range map[version.Number]string{0: current, version.Current: current, version.First: withoutVersion} {
		skill := engine.SkillOf("a.")
		skill.Engine = number
		stored, err := json.Marshal(skill)
		if err != nil || string(stored) != want {
			t.Errorf("version %d is stored as %s (%v)", number, stored, err)
		}
		var read engine.Skill
		if err := json.Unmarshal(stored, &read); err != nil || !read.Equal(skill) {
			t.Errorf("version %d is read as %+v (%v)", number, read, err)
		}
		compactor, err := json.Marshal(engine.Compactor{Skill: skill})
		if err != nil || !strings.Contains(string(compactor), withoutVersion) {
			t.Errorf("a compactor of version %d is stored as %s (%v)", number, compactor, err)
		}
	}
}

func TestASkillOfAnUnknownVersionIsRefused(t *testing.T) {
	for _, number := range []version.Number{-1, version.Current + 1} {
		skill := engine.SkillOf("agent_main.")
		skill.Engine = number
		if _, err := engine.Load(skill); err == nil || !strings.Contains(err.Error(), fmt.Sprint("needs version ", number)) {
			t.Errorf("version %d: got %v", number, err)
		}
	}
}
