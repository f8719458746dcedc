package replay

import (
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
)

func TestEachBranchIsReusedUpToItsOwnFirstDifference(t *testing.T) {
	for name, c := range map[string]struct {
		source  string
		refused int
		want    []int
	}{
		"the same skill":          {source: oneAtATime, want: []int{1, 2, 3, 4, 5, 6}},
		"another first item":      {source: strings.Replace(oneAtATime, "[a, b]", "[x, b]", 1), want: []int{3, 4}},
		"another last step":       {source: strings.Replace(oneAtATime, "exec(c,", "exec(x,", 1), want: []int{1, 2, 3, 4, 5}},
		"an item's first refused": {source: oneAtATime, refused: 1, want: []int{3, 4}},
		"an item's last refused":  {source: oneAtATime, refused: 4, want: []int{1, 2, 3}},
		"a skill with no steps":   {source: `agent_main.`},
	} {
		prefix := NewPrefix(load(t, c.source))
		var reused []int
		for _, entry := range record(t, oneAtATime) {
			request, err := prefix.Offer(t.Context(), &entry, func(*effect.Request) bool { return entry.Step != c.refused })
			if err != nil {
				t.Fatal(err)
			}
			if request != nil {
				reused = append(reused, entry.Step)
			}
		}
		if !slices.Equal(reused, c.want) || prefix.Machine.Steps != len(c.want) {
			t.Errorf("%s: the steps %v are reused, want %v", name, reused, c.want)
		}
	}
}

func TestTheMachineGetsAnEntryAsAcceptHasChangedIt(t *testing.T) {
	m := load(t, twoCalls)
	prefix := NewPrefix(m)
	for _, entry := range record(t, twoCalls) {
		_, err := prefix.Offer(t.Context(), &entry, func(*effect.Request) bool {
			entry.Result.Value = []byte("0")
			return true
		})
		if err != nil || m.Work(t.Context()) != nil {
			t.Fatal(err)
		}
	}
	wantAnswer(t, m, "[0,0]")
}

func TestStoppingABranchStopsThoseInIt(t *testing.T) {
	outer := effect.BranchName("", 1, 1)
	inner := effect.BranchName(outer, 1, 2)
	sibling := effect.BranchName("", 1, 11)
	prefix := NewPrefix(nil)
	prefix.Stop(outer)
	if !prefix.HasStopped(inner) || prefix.HasStopped(sibling) || prefix.HasStopped("") {
		t.Errorf("want only %s and %s stopped", outer, inner)
	}
	prefix.Stop("")
	if !prefix.HasStopped(sibling) {
		t.Error("a branch outlasts the main line")
	}
}
