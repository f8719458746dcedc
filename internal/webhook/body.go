package webhook

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/durableclause/durableclause/api"
)

// Body is the JSON of one request. Each receiver gets some of its fields.
type Body struct {
	*api.Notice
	Text string `json:"text,omitempty"`

	// These are Discord's.
	Content         string           `json:"content,omitempty"`
	AllowedMentions *allowedMentions `json:"allowed_mentions,omitempty"`
	Flags           int              `json:"flags,omitempty"`

	// These are Slack's.
	Markup      *bool `json:"mrkdwn,omitempty"`
	UnfurlLinks *bool `json:"unfurl_links,omitempty"`
	UnfurlMedia *bool `json:"unfurl_media,omitempty"`
}

type allowedMentions struct {
	Parse []string `json:"parse"`
}

// suppressEmbeds is Discord's flag for a message whose links get no preview.
const suppressEmbeds = 1 << 2

// A proxy may put more before a path.
var (
	slackPath   = regexp.MustCompile(`/services/T[A-Z0-9]*/B[A-Z0-9]*/[^/]+/?$`)
	discordPath = regexp.MustCompile(`/api(/v\d+)?/webhooks/[^/]+/[^/]+/?$`)
	googlePath  = regexp.MustCompile(`/v1/spaces/[^/]+/messages/?$`)

	slackHost   = regexp.MustCompile(`^hooks\.slack(-gov)?\.com$`)
	discordHost = regexp.MustCompile(`^(\w+\.)?discord(app)?\.com$`)
)

const googleHost = "chat.googleapis.com"

// Bodies returns what to post to an address. Each after the first is for a receiver that has refused the fields of those before.
//
// A program that takes a chat's message has lost the notice. So an address that may be a program's gets
// that message only if an earlier attempt has failed too.
func Bodies(address *url.URL, notice api.Notice, isRetry bool) []Body {
	m := messageOf(notice)
	host := strings.ToLower(address.Hostname())
	switch {
	// Slack's workflows have other paths, and pick their variables from a notice's fields.
	case slackPath.MatchString(address.Path), slackHost.MatchString(host) && strings.HasPrefix(address.Path, "/services/"):
		return []Body{slackBody(m), {Text: anyChatStyle.write(m)}}
	case googlePath.MatchString(address.Path), host == googleHost:
		return []Body{{Text: googleStyle.write(m)}}
	case discordPath.MatchString(address.Path) && discordHost.MatchString(host):
		return []Body{discordBody(m)}
	}

	full := Body{Content: anyChatStyle.write(m)}
	chat := Body{Text: full.Content}
	// Programs have paths of this shape too, and Discord ignores the fields that it does not know.
	if discordPath.MatchString(address.Path) {
		chat = discordBody(m)
		full = chat
	}
	full.Notice = &notice
	full.Text = lineStyle.write(m)
	// A program that refuses unknown fields may have been written before notices had links.
	unlinked := notice
	unlinked.Link = ""
	unlinked.LinkSettles = false
	plain := Body{Notice: &unlinked, Text: full.Text}
	if isRetry {
		return []Body{full, plain, chat}
	}
	return []Body{full, plain}
}

func slackBody(m message) Body {
	return Body{Text: slackStyle.write(m), Markup: new(false), UnfurlLinks: new(false), UnfurlMedia: new(false)}
}

func discordBody(m message) Body {
	return Body{Content: discordStyle.write(m), AllowedMentions: &allowedMentions{Parse: []string{}}, Flags: suppressEmbeds}
}
