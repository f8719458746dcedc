package api

import (
	"net/url"
	"strings"
)

// Console is the address at which people open the console. It is empty if there is none, and so are its links.
type Console string

// Inbox returns the link to all open requests.
func (c Console) Inbox() string { return c.page("inbox") }

// Run returns the link to a run.
func (c Console) Run(id string) string { return c.page("run?id=" + url.QueryEscape(id)) }

// Batch returns the link to a batch.
func (c Console) Batch(id string) string { return c.page("batch?id=" + url.QueryEscape(id)) }

// Shared returns the link that a share's token opens.
func (c Console) Shared(token string) string { return c.page("s/" + token + "/") }

func (c Console) page(path string) string {
	if c == "" {
		return ""
	}
	return strings.TrimRight(string(c), "/") + "/" + path
}
