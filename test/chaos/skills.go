package main

import (
	"embed"
	"regexp"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

//go:embed skills
var skillFiles embed.FS

var skillNames = []string{"backtrack", "tools", "approvals", "question", "files", "large", "fanout", "rollover", rowSkill}

// rowSkill is submitted as batches.
const rowSkill = "row"

// skill is one of the folder skills. The comments at its end say how it is run, and what it does without faults.
type skill struct {
	durableclause.Skill
	notes []note
}

type note struct{ name, branch, text string }

var noteLine = regexp.MustCompile(`(?m)^% ([a-z ]+?)(?: ([\d.]+))?: (.*)$`)

func readSkill(name string) (skill, error) {
	source, err := durableclause.ReadSkillFS(skillFiles, "skills/"+name+".dml")
	s := skill{Skill: source}
	for _, match := range noteLine.FindAllStringSubmatch(source.Files[source.Name], -1) {
		s.notes = append(s.notes, note{name: match[1], branch: match[2], text: match[3]})
	}
	return s, err
}

func (s skill) note(name string) string {
	for _, n := range s.notes {
		if n.name == name {
			return n.text
		}
	}
	return ""
}

// count is zero if the skill has no such note.
func (s skill) count(name string) int {
	count, _ := strconv.Atoi(s.note(name))
	return count
}

func (s skill) outcome(run string) verdict.Outcome {
	want := verdict.Outcome{Answer: strings.ReplaceAll(s.note("answer"), "RUN", run), Calls: s.count("calls"), Outputs: map[string][]string{}}
	for _, n := range s.notes {
		if n.name == "output" {
			want.Outputs[n.branch] = append(want.Outputs[n.branch], n.text)
		}
	}
	return want
}
