package markup

import (
	"bytes"
	"slices"
	"strings"

	tokens "golang.org/x/net/html"

	"github.com/durableclause/durableclause/engine/term"
)

// htmlReader takes only the tokens from x/net/html. That package's parser adds html, head, body and
// tbody to every page, which SWI-Prolog does not, and its repairs take more than linear time.
type htmlReader struct {
	*tree
	tokenizer *tokens.Tokenizer
	// hasDoctype is true from a DOCTYPE until the first element.
	hasDoctype       bool
	hasHead, hasBody bool
}

func readHTML(t *tree, source string) {
	t.m.Spend(len(source))
	r := &htmlReader{tree: t, tokenizer: tokens.NewTokenizer(strings.NewReader(source))}
	r.tokenizer.AllowCDATA(true)
	for {
		t.m.Spend(term.WorkPerGas)
		switch kind := r.tokenizer.Next(); kind {
		case tokens.ErrorToken:
			return
		case tokens.TextToken:
			r.text(string(r.tokenizer.Text()))
		case tokens.StartTagToken, tokens.SelfClosingTagToken:
			r.startTag(kind == tokens.SelfClosingTagToken)
		case tokens.EndTagToken:
			tag, _ := r.tokenizer.TagName()
			r.endTag(string(tag))
		case tokens.DoctypeToken:
			r.hasDoctype = !r.ignoreDoctype && r.depth() == 0
		case tokens.CommentToken:
			if inside, ok := bytes.CutPrefix(r.tokenizer.Raw(), []byte("<?")); ok {
				r.addInstruction(strings.TrimSuffix(string(inside), ">"))
			}
		}
	}
}

func (r *htmlReader) text(characters string) {
	if !isBlank(characters) {
		r.addOmittedTags("")
	}
	r.addText(characters)
}

func (r *htmlReader) startTag(isEmpty bool) {
	name, hasAttributes := r.tokenizer.TagName()
	tag := string(name)
	attributes := r.attributes(tag, hasAttributes)
	rules := htmlRules()[tag]
	if isEmpty || !rules.isRawText {
		r.tokenizer.NextIsNotRawText()
	}
	r.addOmittedTags(tag)
	for _, ending := range rules.ends {
		if depth := r.depthOf(ending.tags...); depth > 0 && (depth == r.depth() || ending.within != nil && depth > r.depthOf(ending.within...)) {
			r.endFrom(depth)
		}
	}
	r.startElement(tag, attributes)
	if isEmpty || rules.isVoid {
		r.end()
	}
}

func (r *htmlReader) attributes(tag string, more bool) term.Term {
	var list []term.Term
	for more {
		var name, value []byte
		name, value, more = r.tokenizer.TagAttr()
		checkAttributeCount(r.m, len(list)+1)
		if len(value) == 0 && slices.Contains(booleanAttributes, string(name)) {
			value = name
		}
		// Such a name ignores case, so SWI-Prolog gives it in lower case.
		if tag == "meta" && string(name) == "name" {
			value = bytes.ToLower(value)
		}
		list = append(list, r.attribute(r.atom(string(name)), r.valueForm.Make(r.m, blanksAsSpaces(string(value)))))
	}
	return r.m.List(list...)
}

func (r *htmlReader) startElement(tag string, attributes term.Term) {
	holds := textAndElements
	if htmlRules()[tag].holdsOnlyElements {
		holds = onlyElements
	}
	r.hasDoctype = false
	r.hasHead = r.hasHead || tag == "head"
	r.hasBody = r.hasBody || tag == "body" || tag == "frameset"
	r.start(openElement{tag: tag, name: r.atom(tag), attributes: attributes, holds: holds})
}

// addOmittedTags opens and closes html, head and body where SWI-Prolog does, before an element or, for "", text.
func (r *htmlReader) addOmittedTags(tag string) {
	if r.hasDoctype && tag != "html" {
		r.startElement("html", term.Nil)
	}
	belongsInHead := htmlRules()[tag].belongsInHead
	if r.current().tag == "head" && !belongsInHead {
		r.end()
	}
	if r.current().tag != "html" || r.hasBody {
		return
	}
	switch {
	case belongsInHead && !r.hasHead && len(r.content) == r.current().start:
		r.startElement("head", term.Nil)
	case !belongsInHead && r.hasHead && tag != "body" && tag != "frameset":
		r.startElement("body", term.Nil)
	}
}

func (r *htmlReader) endTag(tag string) {
	depth := r.depthOf(tag)
	if depth == 0 && slices.Contains(headings, tag) {
		depth = r.depthOf(headings...)
	}
	if depth == 0 {
		r.endText(false)
		return
	}
	r.endFrom(depth)
}
