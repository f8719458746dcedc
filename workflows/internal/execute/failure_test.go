package execute

import (
	"errors"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	failurepb "go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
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

func TestHowAnActivitysErrorIsRead(t *testing.T) {
	const late = "no worker finished the call in time"
	outage := temporal.NewApplicationError("no blobs", api.BlobOutageType)
	for _, c := range []struct {
		err                             error
		want                            effect.Fault
		isOutage, neverStarted, endsRun bool
	}{
		{err: errors.New("odd"), want: effect.Fault{Kind: api.UnavailableType, Message: "odd"}},
		{err: temporal.NewApplicationError("no type", ""), want: effect.Fault{Kind: api.UnavailableType, Message: "no type"}},
		{err: temporal.NewApplicationError("long", effect.ContextTooLong, int64(8000)), want: effect.Fault{Kind: effect.ContextTooLong, Message: "long", Window: 8000}},
		{err: temporal.NewApplicationError("gone", api.LostType), want: effect.Fault{Kind: api.LostType, Message: "gone"}, endsRun: true},
		{err: temporal.NewApplicationErrorWithCause("outer", "wrapError", outage), want: effect.Fault{Kind: "wrapError", Message: "outer"}, isOutage: true},
		{err: temporal.NewHeartbeatTimeoutError(), want: effect.Fault{Kind: api.UnavailableType, Message: late}},
		{err: temporal.NewTimeoutError(enums.TIMEOUT_TYPE_SCHEDULE_TO_START, nil), want: effect.Fault{Kind: api.UnavailableType, Message: late}, neverStarted: true},
	} {
		if got := FaultOf(c.err); *got != c.want || PlainError(c.err).Error() != c.want.Message {
			t.Errorf("%v is %+v, and plainly %v", c.err, got, PlainError(c.err))
		}
		if IsBlobOutage(c.err) != c.isOutage || NeverStarted(c.err) != c.neverStarted || EndsTheRun(c.err) != c.endsRun {
			t.Errorf("%v: outage %t, never started %t, ends the run %t", c.err, IsBlobOutage(c.err), NeverStarted(c.err), EndsTheRun(c.err))
		}
	}
}

func TestACancellationStaysOne(t *testing.T) {
	if err := temporal.NewCanceledError(); !EndsTheRun(err) || !temporal.IsCanceledError(PlainError(err)) {
		t.Errorf("got %v", PlainError(err))
	}
}
