package workflows

import (
	"strings"
	"testing"

	failurepb "go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities"
)

func TestAPanicIsReportedAsOne(t *testing.T) {
	err := temporal.GetDefaultFailureConverter().FailureToError(&failurepb.Failure{
		Message:     "index out of range",
		FailureInfo: &failurepb.Failure_ApplicationFailureInfo{ApplicationFailureInfo: &failurepb.ApplicationFailureInfo{Type: "PanicError"}},
	})
	if fault := faultOf(err); fault.Kind != activities.PanicType || !strings.Contains(fault.Message, "index out of range") {
		t.Errorf("got %+v", fault)
	}
}

func TestAnUnknownEffectIsAnError(t *testing.T) {
	step := &openStep{ask: &activities.Ask{Kind: "teleport"}}
	if result, err := new(run).perform(nil, step); err == nil || !strings.Contains(err.Error(), "teleport") {
		t.Errorf("got %+v and %v", result, err)
	}
}
