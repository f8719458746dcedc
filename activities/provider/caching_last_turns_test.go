package provider_test

import (
	"fmt"
	"testing"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

var (
	liveRow     = provider.Request{Caching: effect.Caching{Repeats: true, Fixed: effect.Prefix{Messages: 1}}}
	deferredRow = provider.Request{Caching: liveRow.Caching, IsDeferred: true}
)

// rows runs a task of so many turns for each of some rows, and returns what the last row's turns were billed.
// The model calls finish from a turn on.
func (r cacheRig) rows(count, turns, finishesFrom int, like provider.Request) (used []billing.Usage) {
	r.Helper()
	r.server.Use(func(c billing.Conversation) billing.Reply {
		if len(c.Results())+1 >= finishesFrom {
			return billing.CallTool("finish", "{}")
		}
		return billing.CallTool("look", "{}")
	})
	for row := range count {
		request := taskAfterRubric(withLook, fmt.Sprint("Study row ", row))
		request.Caching = like.Caching
		request.IsDeferred = like.IsDeferred
		used = nil
		for range turns {
			used = append(used, r.turn(request))
		}
	}
	return used
}

func TestRowsStopCachingTheTurnThatEndsTheirTask(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(2, 2, 2, liveRow); used[1].Written == 0 {
			r.Errorf("the second row already used %+v", used)
		}
		if used := r.rows(3, 2, 2, liveRow); used[1].Written > 0 || used[1].Read != used[0].AllInput() {
			r.Errorf("the fifth row used %+v", used)
		}
		if used := r.rows(4, 3, 3, liveRow); used[2].Read != used[1].AllInput() {
			r.Errorf("the fourth row of a task that has grown used %+v", used)
		}
	})
}

func TestAWaveNeedsMoreRowsToGoBy(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(14, 2, 2, deferredRow); used[1].Written == 0 {
			r.Errorf("the 14th row already used %+v", used)
		}
		if used := r.rows(1, 2, 2, deferredRow); used[1].Written > 0 {
			r.Errorf("the 15th row used %+v", used)
		}
	})
}

func TestATurnIsCachedIfItsOutputsAreOftenSentBack(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(8, 3, 2, liveRow); used[2].Read != used[1].AllInput() {
			r.Errorf("the eighth row used %+v", used)
		}
	})
}

func TestCallsThatNoRowsShareTeachNothing(t *testing.T) {
	atBothProviders(t, func(r cacheRig) {
		if used := r.rows(8, 2, 2, provider.Request{}); used[1].Written == 0 {
			r.Errorf("the eighth run used %+v", used)
		}
	})
}
