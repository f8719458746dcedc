package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	codeOperatorExpected = "operator_expected"
	codeCannotStartTerm  = "cannot_start_term"

	curlyQuotes = "“”‘’„«»"
	// shownBytes is how much of a term a message quotes.
	shownBytes = 40
	// rereadFactor keeps recovery linear: in all, it may go back over this many times the text.
	rereadFactor = 8
)

// show returns a piece of the text for a message.
func (p *parser) show(span Span) string {
	text := p.text[span.Start:min(span.End, span.Start+shownBytes)]
	text = text[:lineEnd(text, 0)]
	shown := strings.Map(visible, strings.ToValidUTF8(text, ""))
	if len(text) < span.End-span.Start {
		shown += "..."
	}
	return shown
}

func (p *parser) textOf(span Span) string { return p.text[span.Start:span.End] }

// unfinished explains why the current token cannot follow the complete term before it.
func (p *parser) unfinished() *pendingError {
	t := &p.token
	switch {
	case t.startsTerm():
		return p.missingOperator()
	case !t.endsClause() && len(p.brackets) == 0:
		return newPendingError(t.Start, codeCannotStartTerm, fmt.Sprintf("this %s has no opening bracket", t.text))
	case len(p.brackets) == 0:
		return newPendingError(p.previous.End, "end_of_file", "the last clause has no full stop")
	}
	opened := p.brackets[len(p.brackets)-1]
	opener := p.text[opened]
	closer := ")]}"[strings.IndexByte("([{", opener)]
	if t.endsClause() {
		return newPendingError(opened, codeOperatorExpected, fmt.Sprintf("this %c is not closed with %c before the clause ends", opener, closer))
	}
	return newPendingError(t.Start, codeCannotStartTerm,
		fmt.Sprintf("expected %c to close %s, found %s", closer, p.show(Span{Start: opened, End: t.Start}), t.text))
}

func (p *parser) missingOperator() *pendingError {
	for _, span := range []Span{p.previous, p.token.Span} {
		text := p.textOf(span)
		if c, _ := classAt(text, 0); c == classSymbol && strings.ContainsAny(text, curlyQuotes) {
			return newPendingError(span.Start, codeOperatorExpected, `curly “smart” quotes do not quote text: use straight " or '`)
		}
	}
	if p.onNewLine() {
		missing := "a comma"
		if len(p.brackets) == 0 && p.text[p.token.Start-1] == '\n' {
			missing = "a full stop"
		}
		return newPendingError(p.previous.End, codeOperatorExpected, fmt.Sprintf("%s seems to be missing here, before %s", missing, p.show(p.token.Span)))
	}
	message := fmt.Sprintf("expected an operator or a comma before %s", p.show(p.token.Span))
	if hint := p.operatorHint(); hint != "" {
		message += ": " + hint
	}
	return newPendingError(p.token.Start, codeOperatorExpected, message)
}

func (p *parser) onNewLine() bool {
	return strings.Contains(p.text[p.previous.End:p.token.Start], "\n")
}

func (p *parser) operatorHint() string {
	before := p.textOf(p.previous)
	class, _ := classAt(before, 0)
	adjacent := p.previous.End == p.token.Start
	switch text := p.textOf(p.token.Span); {
	case before == "//" || before == "#":
		return "a comment starts with %"
	case text == "<=":
		return "less than or equal is written =<"
	case text == "!" && byteAt(p.text, p.token.End) == '=':
		return `not equal is written \= or \==, or =\= for numbers`
	case text == "&&":
		return "goals are joined with a comma"
	case text == "(" && class == classUpper:
		return "a variable cannot be the name of a term; use call/N, or start the name in lower case"
	case text == "(" && class == classLower:
		return "there must be no space between a name and its ("
	case adjacent && class == classQuote:
		return fmt.Sprintf(`inside quoted text, write %c as \%[1]c`, before[0])
	case p.token.kind == tokenName && text[0] == '#':
		return "it is not an operator here; a comment starts with %, and constraints need library(clpfd)"
	}
	if r, _ := utf8.DecodeRuneInString(p.token.text); p.token.kind == tokenName && classOf(r) == classSymbol {
		return "it is not an operator; symbols that touch read as one"
	}
	return ""
}

// missingTerm explains why the current token cannot stand where a term is due.
func (p *parser) missingTerm() *pendingError {
	t, before := &p.token, p.textOf(p.previous)
	switch {
	case t.is(',') || t.is('|'):
		return newPendingError(t.Start, "quoted_punctuation", fmt.Sprintf("expected a term before this %q", t.text))
	case before == "," && t.endsClause():
		return newPendingError(p.previous.Start, "end_of_clause", "the clause ends right after this comma")
	case before == ",":
		return newPendingError(p.previous.Start, codeCannotStartTerm, "expected a term between this comma and "+t.text)
	case len(p.operators) > 0 && p.operators[len(p.operators)-1].Span == p.previous:
		return newPendingError(p.previous.Start, "operator_balance", "expected a term after "+p.show(p.previous))
	case t.endsClause() && len(p.brackets) == 0:
		return newPendingError(t.Start, "end_of_clause", "expected a clause before this full stop")
	case t.endsClause():
		m := p.unfinished()
		m.code = "end_of_clause"
		return m
	case before != "(" && before != "|":
		return p.unfinished()
	}
	return newPendingError(t.Start, codeCannotStartTerm, "expected a term before "+t.text)
}

// noteRunOnQuote remembers quoted text that goes past a line which ends as a goal does.
func (p *parser) noteRunOnQuote() {
	text := p.textOf(p.token.Span)
	if c, _ := classAt(text, 0); c != classQuote || p.suspectQuote != (Span{}) {
		return
	}
	line, _, runsOn := strings.Cut(text, "\n")
	line = strings.TrimRight(line, " \t")
	if runsOn && (strings.HasSuffix(line, ").") || strings.HasSuffix(line, "),")) {
		p.suspectQuote = p.token.Span
	}
}

// resume moves on to the next clause, and returns the mistake to report for this one.
func (p *parser) resume(m *pendingError) *pendingError {
	ended := p.token.endsClause()
	switch quote := p.suspectQuote; {
	case quote != Span{} && (quote == p.previous || quote == p.token.Span && p.token.kind == tokenMistake && m.code == codeUnclosedQuote):
		// A quote left open pairs with the next one and turns the rest of the file inside out.
		m = unclosedQuote(p.text, quote.Start)
		if end := lineEnd(p.text, quote.Start); p.offset-end <= p.rereadBudget {
			p.rereadBudget -= p.offset - end
			p.offset = end
			ended = strings.HasSuffix(strings.TrimRight(p.text[:end], " \t"), ".")
		}
	case p.rereadBudget > 0 && len(p.brackets) == 0 && m.at == p.previous.End &&
		p.token.kind == tokenName && p.onNewLine() && p.text[p.token.Start-1] == '\n':
		// Only the full stop is missing, and this name starts the next clause.
		p.offset = p.token.Start
		ended = true
	}
	for !ended {
		t := p.next()
		ended = t.endsClause()
	}
	return m
}
