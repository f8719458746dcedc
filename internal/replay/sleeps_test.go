package replay

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/durableclause/durableclause/journal"
)

func TestSleepsOverlapAndEndInTheOrderOfTheirTimes(t *testing.T) {
	m := load(t, `item(a, _) :- sleep(5000).
		item(b, _) :- sleep(2000), exec(b, _), sleep(2000), sleep(2000).
		item(c, _) :- exec(c, _), sleep(5000).
		agent_main :- pmap(item, [a, b, c], _).`)
	var (
		sleeps = Sleeps{}
		now    time.Time
		got    []string
	)
	err := m.Play(t.Context(), func() (journal.Entry, error) {
		request, due := sleeps.Next(m.Requests(), now)
		now = due
		got = append(got, fmt.Sprint(request.Branch, " ", request.Kind, " ", now.Second()))
		return entryFor(request, m.Steps+1), nil
	})
	want := []string{"1.3 tool 0", "1.2 sleep 2", "1.2 tool 2", "1.2 sleep 4", "1.1 sleep 5", "1.3 sleep 5", "1.2 sleep 6", " file 6"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
