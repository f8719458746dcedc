package webhook

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api"
)

func answered(answer string) api.Notice {
	return api.Notice{Type: "run.completed", ID: "r", Text: "r is completed", Answer: &answer}
}

func awaiting(command string) api.Notice {
	request := api.Request{ID: "req-1", Kind: api.ApprovalRequest, Command: command, Prompt: "It can reach no host."}
	return api.Notice{Type: "run.waiting", ID: "r", Text: "r waits for approval", Request: &request}
}

var styles = map[string]style{"Slack": slackStyle, "Discord": discordStyle, "Google Chat": googleStyle, "any chat": anyChatStyle, "a line": lineStyle}

func TestAnAddressDecidesTheFields(t *testing.T) {
	const (
		slack   = "mrkdwn text unfurl_links unfurl_media"
		discord = "allowed_mentions content flags"
		program = "answer content id skill text timestamp type usage"
	)
	for address, want := range map[string]string{
		"https://hooks.slack.com/services/T01/B02/x":               slack,
		"https://HOOKS.slack.com/services/other":                   slack,
		"https://proxy.example/slack/services/T01/B02/x":           slack,
		"https://discord.com/api/webhooks/1/x?thread_id=2":         discord,
		"https://ptb.discordapp.com/api/v10/webhooks/1/x":          discord,
		"https://chat.googleapis.com/v1/spaces/A/messages?key=k":   "text",
		"https://proxy.example/chat/v1/spaces/A/messages?token=t":  "text",
		"https://app.example/api/webhooks/1/x":                     "allowed_mentions answer content flags id skill text timestamp type usage",
		"https://app.example/hook":                                 program,
		"https://app.example/services/team/billing/hook":           program,
		"https://app.example/hook?next=/v1/spaces/A/messages":      program,
		"https://hooks.slack.com/triggers/T01/2/x":                 program,
		"https://discord.com/api/webhooks/1/x/slack":               program,
		"https://chat.googleapis.com.app.example/v1/spaces/A/hook": program,
	} {
		parsed, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		data, err := json.Marshal(Bodies(parsed, answered("yes"), false)[0])
		var fields map[string]json.RawMessage
		if err != nil || json.Unmarshal(data, &fields) != nil {
			t.Fatal(err, string(data))
		}
		if got := strings.Join(slices.Sorted(maps.Keys(fields)), " "); got != want {
			t.Errorf("%s gets %s, want %s", address, got, want)
		}
	}
}

func TestWhatAPersonReads(t *testing.T) {
	question := api.Notice{ID: "r", Text: "r waits for input", Request: &api.Request{Kind: api.InputRequest, Prompt: "Which\nport?"}}
	rows := api.Notice{Type: "batch.waiting", ID: "b", Text: "b has 2 of 3 rows waiting for a person"}
	firing := api.Notice{ID: "news.io@2030-01-31T06:00:00Z", Text: "news.io@2030-01-31T06:00:00Z failed: 2*3 in `a_b`"}
	for _, c := range []struct {
		style  style
		notice api.Notice
		want   string
	}{
		{style: lineStyle, notice: answered("Tides are up.\n\nSee a.txt, 3.5 > 2."), want: "r is completed. Answer: Tides are up. See a.txt, 3.5 > 2."},
		{style: lineStyle, notice: answered(" \n"), want: "r is completed"},
		{style: lineStyle, notice: question, want: "r waits for input: Which port?"},
		{style: lineStyle, notice: awaiting("rm  *.a *.b"), want: "r waits for approval: ``` rm  *.a *.b ``` It can reach no host."},
		{style: lineStyle, notice: rows, want: "b has 2 of 3 rows waiting for a person (To see their requests: dcctl inbox --batch b)"},
		{style: slackStyle, notice: answered("R&D <b>\nhttps://a.com/x"), want: "r is completed. Answer:\nR&amp;D &lt;b&gt;\nhttps://a.com/x"},
		{style: slackStyle, notice: question, want: "r waits for input:\nWhich\nport?\nTo reply: dcctl reply r 'your reply'"},
		{style: googleStyle, notice: answered("a\u202eb\x00"), want: "r is completed. Answer:\n```\na\\u202eb\\u0000\n```"},
		{style: discordStyle, notice: firing, want: `news.io@2030-01-31T06:00:00Z failed: 2\*3 in 'a_b'`},
		{style: discordStyle, notice: awaiting("a || b"), want: "r waits for approval:\n```\na || b\n```\nIt can reach no host.\nTo approve: `dcctl approve r req-1`"},
	} {
		if got := c.style.write(messageOf(c.notice)); got != c.want {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestACutAnswerNamesTheCommandThatShowsIt(t *testing.T) {
	for want, rows := range map[string]*api.RowCounts{"dcctl result r": nil, "dcctl batch show r": {}} {
		notice := answered(strings.Repeat("x", slackStyle.longest))
		notice.Rows = rows
		if text := slackStyle.write(messageOf(notice)); !strings.HasSuffix(text, want) {
			t.Errorf("the text ends in %q, want %q", text[len(text)-80:], want)
		}
	}
}

func TestACommandIsWholeOrSaidToBeCut(t *testing.T) {
	for name, s := range styles {
		cut := 0
		for size := s.longest - 120; size < s.longest; size += 3 {
			text := s.write(messageOf(awaiting(strings.Repeat("x", size) + "; rm b")))
			isWhole := strings.Contains(text, "; rm b")
			saysCut := strings.Contains(text, "The command is cut short") && !strings.Contains(text, "dcctl approve")
			if isWhole == saysCut || !strings.Contains(text, "It can reach no host.") {
				t.Fatalf("%s: a command of %d characters ends in %q", name, size, text[len(text)-200:])
			}
			if saysCut {
				cut++
			}
		}
		if cut == 0 || cut == 40 {
			t.Errorf("%s: %d commands were cut, so the limit was not crossed", name, cut)
		}
	}
}

var (
	obeyed  = regexp.MustCompile(`<|@everyone|@here|(^|\s)@\w|\]\(|\x{202e}`)
	fetched = regexp.MustCompile(`://|www\.|(?i)\w\.(com|рф)/|\d\.\d+\.\d+\.\d+/`)
)

func FuzzWordsStayText(f *testing.F) {
	for _, words := range []string{
		"<!channel> <@U1> <users/all> <<!here>> <@&1> @everyone a@here @channel @@all \u202e",
		"<https://a.com/x|the docs> [the docs](https://a.com/x) ![](//a.com/x)",
		"www.a.example a.COM/x пример.рф/x 192.0.2.1/x",
		"``` @everyone ```` `",
		strings.Repeat("😀", 3000),
		strings.Repeat("&<@`\x01", 2000),
	} {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		everywhere := awaiting(words)
		everywhere.Text += words
		everywhere.Request.Prompt = words
		for _, notice := range []api.Notice{answered(words), everywhere, {ID: "r", Text: "r failed: " + words}} {
			for name, s := range styles {
				text := s.write(messageOf(notice))
				fences := strings.Count(text, "```")
				switch {
				case length(text) > s.longest:
					t.Errorf("%s gets %d units", name, length(text))
				case obeyed.MatchString(text), !s.keepsAddresses && fetched.MatchString(text):
					t.Errorf("%s would act on %q", name, text)
				case s.hasCode && fences != 0 && fences != 2, s.isOneLine && strings.Contains(text, "\n"):
					t.Errorf("%s gets the broken layout %q", name, text)
				}
			}
		}
	})
}

const sharedLink = "https://console.example/s/abc234/"

func linked(notice api.Notice, settles bool) api.Notice {
	notice.Link = sharedLink
	notice.LinkSettles = settles
	return notice
}

func TestALinkSaysWhatItIsFor(t *testing.T) {
	question := api.Notice{ID: "r", Request: &api.Request{Kind: api.InputRequest, Prompt: "Port?"}}
	for want, notice := range map[string]api.Notice{
		"See it in the console":             linked(awaiting("ls"), false),
		"Approve or deny it in the console": linked(awaiting("ls"), true),
		"Reply in the console":              linked(question, true),
		"Answer them in the console":        linked(api.Notice{Type: "batch.waiting", ID: "b"}, true),
	} {
		for name, s := range styles {
			if text := s.write(messageOf(notice)); !strings.HasSuffix(text, want+": "+sharedLink) {
				t.Errorf("%s: %q does not end in %q and the link", name, text, want)
			}
		}
	}
}

func TestALinkIsWholeAndWithinTheLimit(t *testing.T) {
	for name, s := range styles {
		notice := linked(awaiting(strings.Repeat("<x> ", 5000)), true)
		text := s.write(messageOf(notice))
		if length(text) > s.longest || !strings.HasSuffix(text, sharedLink) || !strings.Contains(text, "cut short") {
			t.Errorf("%s: %d units that end in %q", name, length(text), text[len(text)-200:])
		}
		notice.Link += strings.Repeat("x", s.longest)
		text = s.write(messageOf(notice))
		if length(text) > s.longest || strings.Contains(text, sharedLink) {
			t.Errorf("%s: %d units with a link that has no room", name, length(text))
		}
	}
}

func TestAProgramThatRefusesUnknownFieldsGetsNoLinkField(t *testing.T) {
	bodies := Bodies(&url.URL{Host: "app.example"}, linked(awaiting("ls"), true), false)
	if full := bodies[0]; full.Link != sharedLink || !full.LinkSettles {
		t.Errorf("the whole notice is %+v", full.Notice)
	}
	if plain := bodies[1]; plain.Link != "" || plain.LinkSettles || !strings.HasSuffix(plain.Text, sharedLink) {
		t.Errorf("the plain one is %+v with the text %q", plain.Notice, plain.Text)
	}
}
