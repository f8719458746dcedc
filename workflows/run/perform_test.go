package run

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api"
)

func TestAnUnknownEffectIsAnError(t *testing.T) {
	s := &step{spec: &api.StepSpec{Kind: "teleport"}}
	if result, err := new(run).perform(nil, s); err == nil || !strings.Contains(err.Error(), "teleport") {
		t.Errorf("got %+v and %v", result, err)
	}
}
