package console

import (
	"net/url"
	"slices"
	"time"

	"github.com/durableclause/durableclause"
)

const (
	// mostWaitingRuns and mostOfABatch keep a page quick however many runs wait. It counts the rest, and links to them.
	mostWaitingRuns = 2000
	mostOfABatch    = 200

	groupsPerPage = 20
	// textsOfAGroup is how many different texts a group shows among others, and textsPerPage how many on its own page.
	textsOfAGroup = 8
	textsPerPage  = 100
)

type inboxView struct {
	access
	// Batch is set if the page has only its requests, and IsOneGroup if only one group's.
	Batch      string
	IsOneGroup bool
	// All is the address of the page with all groups.
	All    string
	Count  int
	Groups []groupView
	Pager  pager
	// MoreRuns counts all that are LeftOut. Older is the address of the page that goes on from this one, and Newest that of the first.
	LeftOut       durableclause.LeftOutRuns
	MoreRuns      int
	Older, Newest string
	// Unread counts the waiting runs that could not be asked, and WhyUnread has the first one's error.
	Unread    int
	WhyUnread string
}

func serveInbox(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	view := inboxView{access: v.access(), Batch: v.param("batch"), All: v.pageWith("group", "", "page", "", "each", "")}
	p := page{Template: "inbox", Title: "Inbox", Section: "inbox", Live: "live?batch=" + url.QueryEscape(view.Batch)}
	if v.link != nil && (!v.link.IsBatch || view.Batch != v.link.ID) {
		return v.errNotShared()
	}
	inbox, err := v.Client.Inbox(ctx, v.inboxQuery())
	if err != nil {
		return err
	}
	view.Count = len(inbox.Requests)
	view.LeftOut = inbox.LeftOut
	view.MoreRuns = inbox.LeftOut.Older
	for _, rows := range inbox.LeftOut.Batches {
		view.MoreRuns += rows.Count
	}
	view.Older = v.pageWith("before", inbox.LeftOut.Next.UTC().Format(time.RFC3339Nano), "group", "", "page", "")
	if v.param("before") != "" {
		view.Newest = v.pageWith("before", "", "group", "", "page", "")
	}
	view.Unread = len(inbox.Unread)
	if view.Unread > 0 && v.link == nil {
		view.WhyUnread = inbox.Unread[0].Error()
	}
	if view.Count > 0 {
		p.Title = "(" + count(view.Count+view.MoreRuns) + ") Inbox"
	}

	groups := groupRequests(inbox.Requests)
	if at := slices.IndexFunc(groups, func(g *group) bool { return g.key == v.param("group") }); at >= 0 {
		texts := groups[at].texts
		if v.param("each") != "" {
			texts = groups[at].eachAlone()
		}
		texts, view.Pager = pageOf(v, texts, textsPerPage)
		view.IsOneGroup = true
		view.Groups = []groupView{v.inInbox(groups[at], texts)}
		return v.render(p, view)
	}
	groups, view.Pager = pageOf(v, groups, groupsPerPage)
	for _, g := range groups {
		shown := v.inInbox(g, g.texts[:min(len(g.texts), textsOfAGroup)])
		if len(g.texts) > textsOfAGroup {
			shown.More = v.pageWith("group", g.key, "page", "", "each", "")
		}
		view.Groups = append(view.Groups, shown)
	}
	return v.render(p, view)
}

func (v *visit) inInbox(g *group, texts []*sameText) groupView {
	view := g.view(texts, v.access())
	view.Each = v.pageWith("group", g.key, "page", "", "each", "1")
	return view
}

func (v *visit) inboxQuery() durableclause.InboxQuery {
	query := durableclause.InboxQuery{Batch: v.param("batch"), MostRuns: mostWaitingRuns}
	query.StartedBefore, _ = time.Parse(time.RFC3339Nano, v.param("before")) // Without a time, it starts with the latest.
	if query.Batch == "" {
		query.MostOfABatch = mostOfABatch
	}
	return query
}

// requestsOfRun returns a run's own requests for its page.
func (v *visit) requestsOfRun(id, skill string, pending []durableclause.Request) (views []groupView) {
	open := make([]durableclause.OpenRequest, len(pending))
	for i, request := range pending {
		open[i] = durableclause.OpenRequest{Run: id, Skill: skill, Request: request}
	}
	for _, g := range groupRequests(open) {
		view := g.view(g.texts[:min(len(g.texts), textsPerPage)], v.access())
		view.IsOnRunPage = true
		views = append(views, view)
	}
	return views
}
