package markup

import (
	"slices"
	"strings"
	"sync"
)

// elementRules is what HTML says of an element. The zero value suits an unknown one.
type elementRules struct {
	// isVoid: it has no content and no end tag.
	isVoid bool
	// isRawText: a < in it starts no tag.
	isRawText         bool
	holdsOnlyElements bool
	belongsInHead     bool
	// ends are the open elements that its start tag closes.
	ends []ending
}

// ending closes the innermost element with one of the tags, unless one of within was opened later.
// Without within, it closes only the current element.
type ending struct{ tags, within []string }

var (
	headings          = []string{"h1", "h2", "h3", "h4", "h5", "h6"}
	booleanAttributes = []string{
		"allowfullscreen", "async", "autofocus", "autoplay", "checked", "controls", "default", "defer", "disabled", "formnovalidate", "hidden",
		"inert", "ismap", "itemscope", "loop", "multiple", "muted", "novalidate", "open", "readonly", "required", "reversed", "selected",
	}
)

var htmlRules = sync.OnceValue(func() map[string]elementRules {
	rules := map[string]elementRules{}
	each := func(tags string, change func(*elementRules)) {
		for tag := range strings.FieldsSeq(tags) {
			element := rules[tag]
			change(&element)
			rules[tag] = element
		}
	}
	each("area base basefont br col embed frame hr img input keygen link meta param source track wbr", func(e *elementRules) { e.isVoid = true })
	each("script style textarea title xmp", func(e *elementRules) { e.isRawText = true })
	each("base link meta noscript script style template title", func(e *elementRules) { e.belongsInHead = true })
	each("colgroup dl frameset head html ol optgroup select table tbody tfoot thead tr ul", func(e *elementRules) { e.holdsOnlyElements = true })

	ends := func(starts, tags string, within []string) {
		each(starts, func(e *elementRules) { e.ends = append(e.ends, ending{tags: strings.Fields(tags), within: within}) })
	}
	containers := []string{"table", "button", "object", "template"}
	allHeadings := strings.Join(headings, " ")
	ends("address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer form header hgroup hr "+
		"li main menu nav ol p pre section summary table ul "+allHeadings, "p", containers)
	ends("li", "li", slices.Concat(containers, []string{"ul", "ol", "menu"}))
	ends("dd dt", "dd dt", slices.Concat(containers, []string{"dl"}))
	ends("option optgroup", "option", nil)
	ends("optgroup", "optgroup", nil)
	ends("rp rt", "rp rt", nil)
	ends("a", "a", nil)
	ends(allHeadings, allHeadings, nil)
	tables := []string{"table", "template"}
	ends("td th tr tbody tfoot thead colgroup", "td th caption colgroup", tables)
	ends("tr tbody tfoot thead", "tr", tables)
	ends("tbody tfoot thead", "tbody tfoot thead", tables)
	return rules
})
