package console

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

// group is requests that are alike: the questions of one batch or skill, or its commands that start with one word.
type group struct {
	key string
	likeness
	texts []*sameText
	count int
}

type likeness struct {
	skill, batch string
	kind         api.RequestKind
	program      string
}

// sameText is requests that show a person exactly the same.
type sameText struct {
	digest   string
	requests []durableclause.OpenRequest
	// suffix tells the elements of equal texts apart.
	suffix string
}

// eachAlone returns a text for each request of the group.
func (g *group) eachAlone() (texts []*sameText) {
	for _, text := range g.texts {
		for i, request := range text.requests {
			sum := sha256.Sum256([]byte(request.ID + "\t" + request.Run))
			texts = append(texts, &sameText{digest: text.digest, requests: text.requests[i : i+1], suffix: "-" + hex.EncodeToString(sum[:8])})
		}
	}
	return texts
}

// groupRequests keeps the order in which groups and texts first come.
func groupRequests(requests []durableclause.OpenRequest) (groups []*group) {
	type wording struct {
		likeness
		command, prompt string
	}
	byLikeness := map[likeness]*group{}
	byWording := map[wording]*sameText{}
	for _, request := range requests {
		like := likeness{skill: request.Skill, batch: request.Batch, kind: request.Kind, program: programOf(request.Command)}
		g := byLikeness[like]
		if g == nil {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q", like))
			g = &group{key: hex.EncodeToString(sum[:8]), likeness: like}
			byLikeness[like] = g
			groups = append(groups, g)
		}
		words := wording{likeness: like, command: request.Command, prompt: request.Prompt}
		text := byWording[words]
		if text == nil {
			text = &sameText{digest: request.Digest()}
			byWording[words] = text
			g.texts = append(g.texts, text)
		}
		text.requests = append(text.requests, request)
		g.count++
	}
	return groups
}

func programOf(command string) string {
	if end := strings.IndexAny(command, " (\n"); end >= 0 {
		return command[:end]
	}
	return command
}

type groupView struct {
	access
	Key, Skill, Batch string
	IsQuestion        bool
	IsOnRunPage       bool
	// Count is that of all its requests, Shown that of those in Texts, and Hidden that of the rest.
	Count, Shown, Hidden int
	Texts                []textView
	// Reach is what all the commands that are shown can reach, if that is the same.
	Reach string
	// More is the address of the page that has all its texts, if this one does not. Each is that of the page with each request alone.
	More, Each string
}

type textView struct {
	// ID is that of its element.
	ID              string
	Command, Prompt string
	Since           time.Time
	Count           int
	// Runs are the first few that ask, and OtherRuns counts the rest.
	Runs      []askingRun
	OtherRuns int
	// Field is what a form posts to settle them all.
	Field string
}

type askingRun struct{ ID, Label string }

// namedRuns is how many of the runs that ask the same are named.
const namedRuns = 3

func (g *group) view(texts []*sameText, may access) groupView {
	view := groupView{access: may, Key: g.key, Skill: g.skill, Batch: g.batch, IsQuestion: g.kind == api.InputRequest, Count: g.count}
	for _, text := range texts {
		first := text.requests[0]
		shown := textView{
			ID:      g.key + "-" + text.digest + text.suffix,
			Command: first.Command,
			Prompt:  first.Prompt,
			Since:   first.Since,
			Count:   len(text.requests),
			Field:   encodeShown(text.digest, text.requests),
		}
		for _, request := range text.requests[:min(shown.Count, namedRuns)] {
			shown.Runs = append(shown.Runs, askingRun{ID: request.Run, Label: labelOf(request)})
		}
		shown.OtherRuns = shown.Count - len(shown.Runs)
		view.Texts = append(view.Texts, shown)
		view.Shown += shown.Count
	}
	view.Hidden = view.Count - view.Shown
	reach := view.Texts[0].Prompt
	if !view.IsQuestion && len(texts) > 1 && !slices.ContainsFunc(view.Texts, func(text textView) bool { return text.Prompt != reach }) {
		view.Reach = reach
	}
	return view
}

func labelOf(request durableclause.OpenRequest) string {
	label := request.Run
	if _, row, _ := api.SplitRowRunID(request.Run); request.Batch != "" && row > 0 {
		label = "row " + count(row)
	}
	if request.Branch != "" {
		label += " (branch " + request.Branch + ")"
	}
	return label
}

// encodeShown returns the digest, and then each request's id and run, with tabs between. No id has a tab.
func encodeShown(digest string, requests []durableclause.OpenRequest) string {
	words := []string{digest}
	for _, request := range requests {
		words = append(words, request.ID, request.Run)
	}
	return strings.Join(words, "\t")
}

// decodeShown undoes encodeShown for each field, and leaves out repeats.
func decodeShown(fields []string) (shown []durableclause.ShownRequest, ok bool) {
	seen := map[durableclause.ShownRequest]bool{}
	for _, field := range fields {
		words := strings.Split(field, "\t")
		// An empty id or digest would stand for any request.
		if len(words)%2 == 0 || slices.Contains(words, "") {
			return nil, false
		}
		for pair := range slices.Chunk(words[1:], 2) {
			request := durableclause.ShownRequest{Digest: words[0], ID: pair[0], Run: pair[1]}
			if !seen[request] {
				shown = append(shown, request)
			}
			seen[request] = true
		}
	}
	return shown, true
}
