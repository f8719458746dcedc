package iso_test

import (
	"os"
	"strings"
	"testing"
)

// writtenGoal is a line of a file in testdata, with the comment above it and the indented lines below it.
type writtenGoal struct {
	comment, goal string
	stock, ours   string
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readGoals(t *testing.T, name string) (goals []writtenGoal) {
	t.Helper()
	var comment string
	for line := range strings.Lines(readFile(t, name)) {
		line = strings.TrimSpace(line)
		switch label, rest, _ := strings.Cut(line, " "); label {
		case "":
			comment = ""
		case "%":
			comment = strings.TrimSpace(comment + " " + rest)
		case "stock:":
			goals[len(goals)-1].stock = rest
		case "ours:":
			goals[len(goals)-1].ours = strings.TrimSpace(rest)
		default:
			goals = append(goals, writtenGoal{comment: comment, goal: line})
		}
	}
	if goals == nil {
		t.Fatalf("%s has no goals", name)
	}
	return goals
}

func TestWrittenGoalsAgreeWithStock(t *testing.T) {
	program := readFile(t, "program.pl")
	for _, written := range readGoals(t, "agreed.txt") {
		t.Run(written.comment, func(t *testing.T) { compare(t, program, written.goal) })
	}
}

func TestKnownDifferencesFromStockStillHold(t *testing.T) {
	program := readFile(t, "program.pl")
	for _, known := range readGoals(t, "differences.txt") {
		if known.comment == "" {
			t.Errorf("%s has no reason above it", known.goal)
		}
		fromStock := onStock(t, program, known.goal)[0].String()
		for _, form := range callForms {
			ours := onEngine(t, form, program, known.goal)[0].String()
			if ours == fromStock {
				t.Errorf("%s no longer differs: both give %s; move it to agreed.txt", known.goal, ours)
			} else if fromStock != known.stock || ours != known.ours {
				t.Errorf("%s differs in a new way\n    stock: %s\n    ours:  %s", known.goal, fromStock, ours)
			}
		}
	}
}
