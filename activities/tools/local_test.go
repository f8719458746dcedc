package tools

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/durableclause/durableclause/api/hosttool"
)

func TestOnlyAStoredPartOfAPageIsReadLocally(t *testing.T) {
	call := newFetch(t, `{"url":"SITE"}`, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, longText) })
	if call.admitLocally(t.Context()) {
		t.Error("the first part is")
	}
	complete(t, call)
	call.Input.Document = call.document
	if !call.admitLocally(t.Context()) {
		t.Error("a later part is not")
	}
	call.Input.Policy.Deny = []string{hosttool.URLFetch}
	if call.admitLocally(t.Context()) {
		t.Error("a part that the rules forbid is")
	}
}

func TestAFileThatMustBeParsedIsNotReadLocally(t *testing.T) {
	call := newReading(t, "a.txt", longText)
	if call.admitLocally(t.Context()) {
		t.Error("the first part is")
	}
	complete(t, call)
	call.Input.Document = call.document
	if !call.admitLocally(t.Context()) {
		t.Error("a later part is not")
	}
	putFile(t, call, longText+"changed")
	if call.admitLocally(t.Context()) {
		t.Error("a part of a file that has changed is")
	}
}

func TestACallThatNeedsApprovalIsNotMadeLocally(t *testing.T) {
	call := newTestCall(t, hosttool.WriteFile, `["a.txt","text"]`)
	if !call.admitLocally(t.Context()) {
		t.Error("it is not, though no rule asks for approval")
	}
	call.Toolbox.settings.AlwaysAsk = []string{hosttool.WriteFile}
	if call.admitLocally(t.Context()) {
		t.Error("it is")
	}
}
