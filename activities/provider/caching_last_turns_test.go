package provider_test

import (
	"fmt"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

// rows runs a task of so many turns for each of some rows, and returns what the last row's turns were billed.
// The model calls finish from a turn on.
func (r cacheRig) rows(count, turns, finishesFrom int, repeats bool) (used []billing.Usage) {
	r.Helper()
	r.server.Use(func(c billing.Conversation) billing.Reply {
		if len(c.Results())+1 >= finishesFrom {
			return billing.CallTool("finish", "{}")
		}
		return billing.CallTool("look", "{}")
	})
	for row := range count {
		request := taskAfterRubric(withLook, fmt.Sprint("Study row ", row))
		request.Caching = effect.Caching{Repeats: repeats, Fixed: effect.Prefix{Messages: 1}}
		used = nil
		for range turns {
			used = append(used, r.turn(request))
		}
	}
	return used
}

func TestRowsStopCachingTheTurnThatEndsTheirTask(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(2, 2, 2, true); used[1].Written == 0 {
			r.Errorf("the second row already used %+v", used)
		}
		if used := r.rows(3, 2, 2, true); used[1].Written > 0 || used[1].Read != used[0].AllInput() {
			r.Errorf("the fifth row used %+v", used)
		}
		if used := r.rows(4, 3, 3, true); used[2].Read != used[1].AllInput() {
			r.Errorf("the fourth row of a task that has grown used %+v", used)
		}
	})
}

func TestATurnIsCachedIfItsOutputsAreOftenSentBack(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(8, 3, 2, true); used[2].Read != used[1].AllInput() {
			r.Errorf("the eighth row used %+v", used)
		}
	})
}

func TestCallsThatNoRowsShareTeachNothing(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(8, 2, 2, false); used[1].Written == 0 {
			r.Errorf("the eighth run used %+v", used)
		}
	})
}
