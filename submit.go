package durableclause

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"go.opentelemetry.io/otel/propagation"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Input is a skill with all that a run of it is given.
type Input = api.Input

const (
	longestID = 200
	// longestDerivedID leaves room for the number of a row.
	longestDerivedID = longestID + 30
	// inputMemo holds a hash of the run's Input, by which a repeated id is known to mean the same run.
	inputMemo = "input"
)

// Validate returns the error, which is ErrRefused, that Submit would give before it asks the server.
func Validate(id string, input Input) error {
	program, err := engine.Load(input.Skill)
	if err == nil {
		err = errors.Join(program.Accepts(len(input.Args)), program.CheckContext(input.Inputs), input.Check(), CheckNewID(id))
	}
	if err != nil {
		return refusal{err}
	}
	return nil
}

// CheckNewID returns an ErrRefused for an id that no new run or batch can have.
func CheckNewID(id string) error {
	_, isRow := api.BatchOf(id)
	_, isFired := api.FiringOf(id)
	if isRow || isFired || strings.HasPrefix(id, api.ScheduleOwner("")) || strings.HasPrefix(id, api.NoticePrefix) {
		return refusal{fmt.Errorf("the id %s has a form that is kept for the work of batches, schedules and webhooks; choose another", id)}
	}
	if err := checkID(id, longestID); err != nil {
		return refusal{err}
	}
	return nil
}

func checkID(id string, longest int) error {
	// Temporal's client sends the id in a header, which takes only ASCII.
	unfit := func(r rune) bool { return r < ' ' || r > '~' }
	if len(id) > longest || strings.ContainsFunc(id, unfit) || strings.HasPrefix(id, "-") || id != strings.TrimSpace(id) {
		return fmt.Errorf("an id is at most %d printable ASCII characters, and does not start with - or a space or end in a space", longest)
	}
	return nil
}

// Submit starts a run, under a new id if id is empty. If a run of that id exists,
// Submit returns it, provided that its input was the same. The run joins the trace of ctx, if that has one.
func (c *Client) Submit(ctx context.Context, id string, input Input) (*Run, error) {
	if err := Validate(id, input); err != nil {
		return nil, err
	}
	if id == "" {
		id = NewID(input.Skill.Name)
	}
	encoded, err := json.Marshal(identityOf(input))
	if err != nil {
		return nil, refusal{err}
	}
	hash, trace := blob.Hash(encoded), propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, trace)
	input.Caller = trace.Get("traceparent")
	_, err = c.temporal.ExecuteWorkflow(ctx, c.startOptions(id, input, hash), api.RunName, input)
	if err := c.joinIfSame(ctx, id, hash, err); err != nil {
		return nil, err
	}
	return c.Run(id), nil
}

func identityOf(input Input) Input {
	input.Caller = ""
	// The ticket stands for the folder, whose files may have changed since, not least by this very run.
	if input.Workspace.Ticket != "" {
		input.Workspace.Root = ""
	}
	return input
}

func (c *Client) startOptions(id string, input Input, hash string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID:                                       id,
		TaskQueue:                                c.options.TaskQueue,
		WorkflowIDReusePolicy:                    enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
		TypedSearchAttributes:                    temporal.NewSearchAttributes(input.SearchAttributes()...),
		StaticSummary:                            input.Summary(),
		Memo:                                     map[string]any{inputMemo: hash},
	}
}

// joinIfSame forgives a start's error that says that the id is taken, if it is taken by the same work.
func (c *Client) joinIfSame(ctx context.Context, id, hash string, err error) error {
	if _, exists := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); exists {
		err = c.checkSameInput(ctx, id, hash)
	}
	return explain(id, err)
}

func (c *Client) checkSameInput(ctx context.Context, id, hash string) error {
	earlier, err := c.identityMemo(ctx, id)
	if err == nil && earlier != hash {
		return refusal{fmt.Errorf("a run or batch with the id %s exists, with another skill or other inputs; choose another id", id)}
	}
	return err
}

func (c *Client) identityMemo(ctx context.Context, id string) (hash string, err error) {
	description, err := c.temporal.DescribeWorkflowExecution(ctx, id, "")
	if err != nil {
		return "", err
	}
	// A workflow that another program started has none.
	if err := decode(ctx, c, description.GetWorkflowExecutionInfo().GetMemo().GetFields()[inputMemo], &hash); errors.Is(err, ErrMissingKey) {
		return "", err
	}
	return hash, nil
}

// NewID returns an unused id. It starts with the skill's name, so that a list of runs is readable.
func NewID(skill string) string {
	const nameLength, randomLength = 32, 10
	words := strings.FieldsFunc(strings.TrimSuffix(skill, path.Ext(skill)), func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		words = []string{"run"}
	}
	return fmt.Sprintf("%.*s-%s", nameLength, strings.Join(words, "-"), strings.ToLower(rand.Text()[:randomLength]))
}
