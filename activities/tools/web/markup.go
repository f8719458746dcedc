package web

import (
	"strings"

	"golang.org/x/net/html"
)

var (
	unseenTags = tagSet("script style template noscript noembed noframes iframe")
	lineTags   = tagSet("address article aside blockquote br dd div dl dt figcaption footer form h1 h2 h3 h4 h5 h6 " +
		"header hr li main nav ol option p pre section summary table title tr ul")
	cellTags = tagSet("td th button label")
	// flatTags have no end tag, or need none.
	flatTags = tagSet("area base br col embed hr img input link meta param source track wbr dd dt li option p td th tr")
)

func tagSet(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// outline is what one pass over HTML tells, without building its tree.
type outline struct {
	text string
	// nesting is the most tags open at once, and totalDepths the sum of that count over all tokens.
	nesting, totalDepths int
}

func scan(source string) outline {
	var found outline
	var text strings.Builder
	open := map[string]int{}
	depth := 0
	unseen := 0
	tokens := html.NewTokenizer(strings.NewReader(source))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		found.nesting = max(found.nesting, depth)
		found.totalDepths += depth + 1
		if kind == html.TextToken && unseen == 0 {
			if content := string(tokens.Text()); open["pre"] > 0 {
				text.WriteString(content)
			} else {
				text.WriteString(strings.ReplaceAll(content, "\n", " "))
			}
		}
		tag, _ := tokens.TagName()
		name := string(tag)
		step := 0
		switch {
		case name == "" || flatTags[name]:
		// Outside SVG and MathML, a slash does not close a tag.
		case kind == html.StartTagToken, kind == html.SelfClosingTagToken && (unseenTags[name] || open["svg"]+open["math"] == 0):
			step = 1
		case kind == html.EndTagToken && open[name] > 0:
			step = -1
		}
		open[name] += step
		depth += step
		switch {
		case unseenTags[name]:
			unseen += step
		case lineTags[name]:
			text.WriteByte('\n')
		case cellTags[name]:
			text.WriteByte(' ')
		}
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		line = oneLine(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	found.text = strings.Join(lines, "\n")
	return found
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
