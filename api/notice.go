package api

import (
	"fmt"
	"strings"
	"time"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

const (
	// NotifyName is the workflow that delivers a Webhook.
	NotifyName = "Notify"
	// SendWebhookName is its activity.
	SendWebhookName = "SendWebhook"
	// NoticePrefix starts the id of each delivery.
	NoticePrefix = "notify:"
	// NotifyFor is how long a delivery is tried.
	NotifyFor = 24 * time.Hour
)

// Webhook is one delivery.
type Webhook struct {
	URL    string `json:"url"`
	Notice Notice `json:"notice"`
	// Link says what the delivery adds to the notice.
	Link NoticeLink `json:"link,omitempty"`
}

// NoticeLink says what the shared link in a notice allows. The zero value is ViewLink.
type NoticeLink string

// The kinds of NoticeLink.
const (
	// ViewLink only reads.
	ViewLink NoticeLink = "view"
	// SettleLink also approves, denies and replies, if its notice says that something waits.
	SettleLink NoticeLink = "settle"
	// NoLink leaves the link out.
	NoLink NoticeLink = "none"
)

func (l NoticeLink) check() error {
	if l != "" && l != ViewLink && l != SettleLink && l != NoLink {
		return fmt.Errorf("the link in a notice is %s, %s or %s, and not %q", ViewLink, SettleLink, NoLink, clip.Text(string(l), 40))
	}
	return nil
}

// Notice is the body of a webhook.
type Notice struct {
	// Type is run or batch, a dot, and a status or "paused".
	Type string    `json:"type"`
	Time time.Time `json:"timestamp"`
	// Text is one line for a person. Its delivery adds the answer or the request.
	Text     string   `json:"text"`
	ID       string   `json:"id"`
	Skill    string   `json:"skill"`
	Schedule string   `json:"schedule,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	// Answer may be cut short.
	Answer  *string    `json:"answer,omitempty"`
	Error   string     `json:"error,omitempty"`
	Usage   Tally      `json:"usage"`
	Reused  Tally      `json:"reused,omitzero"`
	Request *Request   `json:"request,omitempty"`
	Rows    *RowCounts `json:"rows,omitempty"`
	// LeftOut describes a run's changes that are not in its folder. For a batch, its Count is that of the completed rows that have such.
	LeftOut *LeftOut `json:"leftOut,omitempty"`
	// Changes are set at the end of a firing that reuses the last. SheetNotes are those of Job.
	Changes    *Changes `json:"changes,omitempty"`
	SheetNotes []string `json:"sheetNotes,omitempty"`
	// Problems are those of a run that has ended, and RowsWithProblems counts a batch's completed rows that have any.
	Problems         Problems `json:"problems,omitempty"`
	RowsWithProblems int      `json:"rowsWithProblems,omitempty"`
	// Link opens the run or batch in the console, and LinkSettles says that it can settle requests.
	// The worker adds them as it posts the notice, so that no history holds the link's token.
	Link        string `json:"link,omitempty"`
	LinkSettles bool   `json:"linkSettles,omitempty"`
}

// IsOfWaiting reports whether the notice says that a run, or rows of a batch, wait for a person.
func (n Notice) IsOfWaiting() bool { return strings.HasSuffix(n.Type, "."+string(event.Waiting)) }

// NoticeID returns the id of the delivery of a run's or batch's notice, counted from 1.
func NoticeID(subject string, number int) string {
	return fmt.Sprintf("%s%s:%d", NoticePrefix, subject, number)
}
