package operator

import (
	"cmp"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

func TestAClosedHistoryIsNeitherRunningNorWaiting(t *testing.T) {
	for _, c := range []struct {
		end          enums.WorkflowExecutionStatus
		stored, want string
	}{
		{end: enums.WORKFLOW_EXECUTION_STATUS_RUNNING, stored: "waiting", want: "waiting"},
		{end: enums.WORKFLOW_EXECUTION_STATUS_TERMINATED, stored: "waiting", want: "cancelled"},
		{end: enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT, stored: "running", want: "failed"},
		{end: enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, stored: "running", want: "continued"},
		{end: enums.WORKFLOW_EXECUTION_STATUS_FAILED, stored: api.DuplicateStatus, want: api.DuplicateStatus},
	} {
		payload := &commonpb.Payload{Metadata: map[string][]byte{"encoding": []byte("json/plain")}, Data: []byte(`"` + c.stored + `"`)}
		attributes := &commonpb.SearchAttributes{IndexedFields: map[string]*commonpb.Payload{"DmlStatus": payload}}
		info := &workflowpb.WorkflowExecutionInfo{Status: c.end, SearchAttributes: attributes}
		correctStatus(info)
		if got := visibility.Keyword(info, api.StatusAttribute); got != c.want {
			t.Errorf("%s and %s is shown as %s", c.end, c.stored, got)
		}
	}
}

func TestOnlyComparisonsWithTheStatusAreChanged(t *testing.T) {
	const isCurrent = " AND (DmlStatus NOT IN ('running', 'waiting') OR ExecutionStatus = 'Running'))"
	const orEnded = " OR (DmlStatus IN ('running', 'waiting') AND ExecutionStatus IN "
	for query, want := range map[string]string{
		"`DmlStatus`=\"waiting\" AND x = 1":          "(`DmlStatus`=\"waiting\"" + isCurrent + " AND x = 1",
		"DmlStatus in ('failed', 'waiting')":         "((DmlStatus in ('failed', 'waiting')" + isCurrent + orEnded + "('Failed', 'TimedOut')))",
		"DmlStatus STARTS_WITH 'ca'":                 "((DmlStatus STARTS_WITH 'ca'" + isCurrent + orEnded + "('Canceled', 'Terminated')))",
		"DmlStatus != 'failed'":                      "((DmlStatus != 'failed'" + isCurrent + orEnded + "('Canceled', 'Terminated', 'ContinuedAsNew')))",
		"DmlStatus IS NULL":                          "",
		"MyDmlStatus = 'waiting'":                    "",
		`DmlLabels = "DmlStatus = 'waiting'"`:        "",
		`DmlLabels = 'it''s DmlStatus = "waiting"'`:  "",
		`DmlLabels = "a \" DmlStatus = 'waiting' b"`: "",
	} {
		if got := correctQuery(query); got != cmp.Or(want, query) {
			t.Errorf("%s became %s", query, got)
		}
	}
}
