package console

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/controls"
)

// An action is a form that the page's script posts. Its answer is lines of JSON, of which the last says how it ended.

// outcome is one such line.
type outcome struct {
	Text string `json:"text"`
	Tone tone   `json:"tone"`
	// Go is the page to open next. Without one, the page that is open is loaded again.
	Go string `json:"go,omitempty"`
	// Link is one for the visitor to copy.
	Link string `json:"link,omitempty"`
}

type tone string

const (
	goodTone    tone = "good"
	warningTone tone = "warning"
	badTone     tone = "bad"
	// busyTone is that of a line which others follow.
	busyTone tone = "busy"
)

const (
	// largestForm has room for the requests of a batch of 100,000 rows.
	largestForm = 32 << 20
	// actionTimeout is generous, since a fork of a large batch stores all its rows.
	actionTimeout = 30 * time.Minute
)

func (v *visit) isAction() bool { return v.r.Method == http.MethodPost }

// isFromScript goes by a header that no other site can set, also in a browser too old to say where a request comes from.
func (v *visit) isFromScript() bool { return v.r.Header.Get("X-Requested-With") == "fetch" }

func (v *visit) readForm() error {
	if !v.isFromScript() {
		return badInput("The console's buttons need JavaScript.")
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, largestForm)
	if err := v.r.ParseForm(); err != nil {
		return badInput("The form cannot be read: " + err.Error() + ".")
	}
	return nil
}

// actionContext outlives the page, so that closing it leaves nothing half done.
func (v *visit) actionContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(v.r.Context()), actionTimeout)
}

// report sends a line. Only the status of the first counts.
func (v *visit) report(status int, line outcome) {
	if v.w.Header().Get("Content-Type") == "" {
		v.w.Header().Set("Content-Type", "application/x-ndjson")
		v.w.Header().Set("X-Accel-Buffering", "no")
		v.w.WriteHeader(status)
	}
	line.Text = controls.Spell(line.Text)
	// Whoever has left is told nothing.
	_ = json.NewEncoder(v.w).Encode(line)
	_ = http.NewResponseController(v.w).Flush()
}

// act does something that may fail, and otherwise reports the outcome that it returns.
func (v *visit) act(do func(ctx context.Context) (outcome, error)) error {
	ctx, cancel := v.actionContext()
	defer cancel()
	done, err := do(ctx)
	if err == nil {
		done.Tone = goodTone
		v.report(http.StatusOK, done)
	}
	return err
}

// budgetField lets a retry raise the budget that was spent.
type budgetField struct {
	Label, Value string
}

func budgetFieldOf(spent *api.BudgetError) *budgetField {
	if spent == nil {
		return nil
	}
	unit := map[api.BudgetKind]string{
		api.CallsBudget:  "Budget, in model calls",
		api.TokensBudget: "Budget, in tokens",
		api.CostBudget:   "Budget, in cost",
		api.TimeBudget:   "Time limit, in seconds",
	}
	return &budgetField{Label: unit[spent.Kind], Value: strconv.FormatFloat(spent.Limit, 'f', -1, 64)}
}

// raisedBudget returns the form's new limit for a budget that was spent.
func (v *visit) raisedBudget(spent *api.BudgetError) (float64, error) {
	const largest = 1e15
	limit, err := strconv.ParseFloat(strings.TrimSpace(v.param("budget")), 64)
	if spent.Kind != api.CostBudget {
		limit = math.Floor(limit)
	}
	if err != nil || !(limit > spent.Limit && limit < largest) {
		return 0, badInput(fmt.Sprintf("The budget of %s is spent. Enter a larger number.", budgetFieldOf(spent).Value))
	}
	return limit, nil
}
