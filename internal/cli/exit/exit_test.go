package exit

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
)

func TestAFollowerWithoutTheKeyLearnsThatTheRunGoesOn(t *testing.T) {
	err := StoppedFollowing(t.Context(), "run", nil, "tidal", durableclause.ErrMissingKey)
	if CodeOf(err) != BadUsage || !strings.Contains(err.Error(), "has not stopped the run. With the key: dcctl watch tidal") {
		t.Errorf("got %v, with the code %d", err, CodeOf(err))
	}
}
