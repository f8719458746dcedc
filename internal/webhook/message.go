package webhook

import (
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/event"
)

// message is what a notice says to a person. All but its id and steps may be a model's or a page's words.
type message struct {
	id string
	// status follows the id, as "is completed".
	status string
	// quote is the answer, the question or the command, and label leads up to it.
	label, quote string
	isCommand    bool
	// warning is what else a person should know before approving.
	warning string
	// next is what to do about the notice, and ifCut takes its place if the quote does not fit.
	next, ifCut step
	// link is the worker's own address of the run in the console, and linkPurpose leads up to it.
	link, linkPurpose string
}

// step is a dcctl command, and what it is for.
type step struct {
	purpose string
	words   []string
}

func (s step) command() string {
	return hosttool.Command{Argv: append([]string{"dcctl"}, s.words...)}.String()
}

func messageOf(notice api.Notice) message {
	id := notice.ID
	m := message{id: id, status: strings.TrimPrefix(notice.Text, id+" "), link: notice.Link, linkPurpose: purposeOfLink(notice)}
	request := notice.Request
	switch {
	case request != nil && request.Kind == api.ApprovalRequest:
		m.label = ":"
		m.quote = request.Command
		m.isCommand = true
		m.warning = request.Prompt
		m.next = step{purpose: "To approve", words: []string{"approve", id, request.ID}}
		m.ifCut = step{purpose: "The command is cut short. Read all of it before you approve", words: []string{"show", id}}
	case request != nil:
		m.label = ":"
		m.quote = request.Prompt
		m.next = step{purpose: "To reply", words: request.ReplyWords(id)}
		m.ifCut = step{purpose: "The question is cut short. For all of it", words: []string{"show", id}}
	case notice.Type == "batch."+string(event.Waiting):
		m.next = step{purpose: "To see their requests", words: []string{"inbox", "--batch", id}}
	case notice.Answer != nil:
		m.label = ". Answer:"
		m.quote = strings.TrimSpace(*notice.Answer)
		m.ifCut = step{purpose: "The answer is cut short. For all of it", words: []string{"result", id}}
		if notice.Rows != nil {
			m.ifCut.words = []string{"batch", "show", id}
		}
	}
	m.addFiring(notice)
	return m
}

func purposeOfLink(notice api.Notice) string {
	switch {
	case !notice.LinkSettles:
		return "See it in the console"
	case notice.Request == nil:
		return "Answer them in the console"
	case notice.Request.Kind == api.InputRequest:
		return "Reply in the console"
	}
	return "Approve or deny it in the console"
}
