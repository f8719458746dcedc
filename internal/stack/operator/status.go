package operator

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"google.golang.org/protobuf/proto"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// A history that is terminated cannot set its DmlStatus any more, and Temporal lets nobody else. One that rolls over leaves
// the status to the next. So where a closed history still says running or waiting, its status here follows from how it closed.

var statusAfter = map[enums.WorkflowExecutionStatus]string{
	enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:       string(event.Cancelled),
	enums.WORKFLOW_EXECUTION_STATUS_CANCELED:         string(event.Cancelled),
	enums.WORKFLOW_EXECUTION_STATUS_FAILED:           string(event.Failed),
	enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT:        string(event.Failed),
	enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW: "continued",
}

func correctStatus(info *workflowpb.WorkflowExecutionInfo) {
	status, isClosed := statusAfter[info.GetStatus()]
	if !isClosed {
		return
	}
	stored := event.Status(visibility.Keyword(info, api.StatusAttribute))
	if stored != event.Running && stored != event.Waiting {
		return
	}
	// Temporal's cache may hold the same.
	info.SearchAttributes = proto.CloneOf(info.GetSearchAttributes())
	info.SearchAttributes.IndexedFields[api.StatusAttribute.GetName()].Data = []byte(`"` + status + `"`)
}

const (
	literalPattern = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
	valuePattern   = `(?:'\w*'|"\w*")`
)

var (
	// comparisons also matches whole literals, so as to pass over what is in them. The rest of a query stays as it was typed.
	comparisons = regexp.MustCompile(literalPattern + "|(?:`DmlStatus`|\\bDmlStatus\\b)" +
		`\s*(?i:(=|!=|STARTS_WITH)\s*(` + valuePattern + `)|(IN|NOT\s+IN)\s*\(((?:\s*` + valuePattern + `\s*,?)+)\))`)
	words = regexp.MustCompile(`\w+`)
)

// correctQuery makes each comparison with DmlStatus hold for what correctStatus shows.
func correctQuery(query string) string {
	return comparisons.ReplaceAllStringFunc(query, func(comparison string) string {
		parts := comparisons.FindStringSubmatch(comparison)
		operator := strings.ToUpper(parts[1] + parts[3])
		if operator == "" {
			return comparison
		}
		corrected := fmt.Sprintf("(%s AND (DmlStatus NOT IN ('running', 'waiting') OR ExecutionStatus = 'Running'))", comparison)
		var ends []string
		for _, end := range slices.Sorted(maps.Keys(statusAfter)) {
			if holds(statusAfter[end], operator, words.FindAllString(parts[2]+parts[4], -1)) {
				ends = append(ends, "'"+end.String()+"'")
			}
		}
		if len(ends) == 0 {
			return corrected
		}
		return fmt.Sprintf("(%s OR (DmlStatus IN ('running', 'waiting') AND ExecutionStatus IN (%s)))", corrected, strings.Join(ends, ", "))
	})
}

func holds(status, operator string, values []string) bool {
	switch operator {
	case "=", "IN":
		return slices.Contains(values, status)
	case "STARTS_WITH":
		return strings.HasPrefix(status, strings.Join(values, ""))
	default:
		return !slices.Contains(values, status)
	}
}
