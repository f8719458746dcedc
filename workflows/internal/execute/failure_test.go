package execute

import (
	"strings"
	"testing"

	failurepb "go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
)

func TestAPanicIsReportedAsOne(t *testing.T) {
	err := temporal.GetDefaultFailureConverter().FailureToError(&failurepb.Failure{
		Message:     "index out of range",
		FailureInfo: &failurepb.Failure_ApplicationFailureInfo{ApplicationFailureInfo: &failurepb.ApplicationFailureInfo{Type: "PanicError"}},
	})
	if fault := FaultOf(err); fault.Kind != api.PanicType || !strings.Contains(fault.Message, "index out of range") {
		t.Errorf("got %+v", fault)
	}
}
