package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/show"
	"github.com/durableclause/durableclause/engine/term"
)

// This file reports a {Name} that the clause has a value for, in text that is not filled in.

var (
	// ownBraces matches the end of text after which braces belong to a shell, a secret, a template, a pattern or TeX.
	ownBraces = regexp.MustCompile(`([${]|\\\pL+(\{[^{}]*\})*)$`)
	// otherLanguage matches source code that fills in its own braces.
	otherLanguage = regexp.MustCompile(`\bf["']|\.format\(`)
	// makesPlaceholder matches the format with which a skill looks for the placeholders in its own templates.
	makesPlaceholder = regexp.MustCompile(`^\{~[was]\}$`)

	// searchesText are the library predicates with which a skill may replace a placeholder itself.
	searchesText = []string{"atomic_list_concat", "sub_atom", "sub_string", "re_replace", "re_split", "re_match"}
	// documentation is only ever read by people.
	documentation = []string{"doc", "module_doc", "param"}
	// expansionHooks hold source code, which is checked where they put it.
	expansionHooks = []term.Atom{modules.TermExpansion, modules.GoalExpansion}
)

// literal is a text of a clause that has placeholders, and is no template.
type literal struct {
	term     term.Term
	template *loader.Template
	// goal has no Term if the text is in the head.
	goal loader.Goal
}

// placeholders is what the skill's clauses have of them.
type placeholders struct {
	literals map[*loader.Clause][]literal
	// replaced has those that the skill looks for itself, and replacesAny says that it may look for any.
	replaced    map[string]bool
	replacesAny bool
}

func (c *checker) findPlaceholders() {
	c.placeholders = placeholders{literals: map[*loader.Clause][]literal{}, replaced: map[string]bool{}}
	for _, clause := range c.clauses {
		if clause.Head != nil && slices.Contains(expansionHooks, clause.Code.Key.Name) {
			continue
		}
		if clause.Head != nil && clause.Tool == nil && !slices.Contains(documentation, clause.Code.Key.Name.String()) {
			c.findLiterals(clause, loader.Goal{Site: clause.Site}, clause.Head)
		}
		for goal := range c.unit.Goals(clause) {
			key, _ := goal.Key()
			isKnown := c.unit.Defined[key] || c.unit.Library().Has(key)
			if !isKnown || slices.Contains(documentation, c.builtinName(goal)) {
				continue
			}
			if c.builtinName(goal) == "interpolate_string" {
				c.placeholders.replacesAny = true
			}
			inner := c.unit.Subgoals(goal)
			for _, arg := range goal.Args() {
				arg, _ = machine.WithoutSite(arg)
				if !slices.ContainsFunc(inner, func(g loader.Goal) bool { return g.Term == arg }) {
					c.findLiterals(clause, goal, arg)
				}
			}
		}
	}
}

func (c *checker) findLiterals(clause *loader.Clause, goal loader.Goal, in term.Term) {
	found := &c.placeholders
	c.store.Walk(in, func(sub term.Term) bool {
		found.replacesAny = found.replacesAny || c.buildsPlaceholder(sub)
		text, _ := term.Text(sub)
		template := loader.SplitText(c.unit.Library().Version(), text)
		if template == nil {
			return true
		}
		c.store.Scan(len(text))
		if text == template.Holes[0].String() && c.looksFor(goal, sub, template.Holes[0]) {
			found.replaced[text] = true
		}
		if !otherLanguage.MatchString(text) {
			found.literals[clause] = append(found.literals[clause], literal{term: sub, template: template, goal: goal})
		}
		return true
	})
}

// buildsPlaceholder spots "{~w}" and ['{', Name, '}'].
func (c *checker) buildsPlaceholder(t term.Term) bool {
	if text, ok := term.Text(t); ok {
		return makesPlaceholder.MatchString(text)
	}
	cell, _ := term.Match(t, term.ConsName, 2)
	if cell == nil || literalOf(cell[0]) != "{" {
		return false
	}
	items, _ := c.store.AsList(t)
	return len(items) == 3 && literalOf(items[2]) == "}"
}

// looksFor reports whether a goal searches for a text that is one placeholder, or is given its value beside it.
func (c *checker) looksFor(goal loader.Goal, text term.Term, hole loader.Hole) bool {
	if name := c.builtinName(goal); name != "" {
		return slices.Contains(searchesText, name) && slices.Contains(goal.Args(), text) || name == "re_replace"
	}
	return slices.ContainsFunc(goal.Site.Variables, func(v machine.NamedVariable) bool { return strings.EqualFold(v.Name, hole.Name) })
}

// checkPlaceholders returns the names that it has reported.
func (c *checker) checkPlaceholders(clause *loader.Clause) (reported map[string]bool) {
	reported = map[string]bool{}
	isVariable := map[string]bool{}
	for _, name := range variableNames(clause) {
		isVariable[name] = true
	}
	for _, l := range c.placeholders.literals[clause] {
		for i, hole := range l.template.Holes {
			c.store.Spend(len(c.summary.params))
			hasValue := isVariable[hole.Name] || slices.Contains(c.summary.params, strings.ToLower(hole.Name))
			if !hasValue || ownBraces.MatchString(textBefore(l.template, i)) || c.isReplacedBySkill(l, hole) {
				continue
			}
			reported[hole.Name] = true
			site := l.goal.Site
			c.reportAt(site.File, c.offsetOf(site, hole), loader.Warning, fmt.Sprintf("%s is not replaced in %s", hole, c.placeOf(l)),
				c.fixPlaceholder(l, hole, isVariable[hole.Name]))
		}
	}
	return reported
}

// offsetOf returns where a site's goal first spells a hole, or else where the goal starts.
func (c *checker) offsetOf(site *machine.Site, hole loader.Hole) int {
	c.store.Scan(len(site.Goal))
	return site.Offset + max(strings.Index(site.Goal, hole.String()), 0)
}

// textBefore returns the end of the text before a hole.
func textBefore(template *loader.Template, index int) string {
	const longest = 80
	text := template.Literals[index]
	if index > 0 && len(text) < longest {
		text = template.Literals[index-1] + template.Holes[index-1].String() + text
	}
	return text[max(len(text)-longest, 0):]
}

func (c *checker) isReplacedBySkill(l literal, hole loader.Hole) bool {
	isUsedAtOnce := slices.Contains([]string{"exec", "format", "write_file", "append_file", "read_file"}, c.builtinName(l.goal))
	return !isUsedAtOnce && (c.placeholders.replacesAny || c.placeholders.replaced[hole.String()])
}

func (c *checker) placeOf(l literal) string {
	key, isGoal := l.goal.Key()
	switch {
	case !isGoal:
		return "the head of a clause"
	case key.Name == term.Equals || l.goal.Site.IsLookup:
		return "this text"
	case c.unit.Defined[key]:
		return "text that is passed to " + key.String()
	}
	return key.String()
}

func (c *checker) fixPlaceholder(l literal, hole loader.Hole, isVariable bool) string {
	const longestExample = 50
	written := strings.Trim(hole.String(), "{}")
	var reading string
	if !isVariable {
		reading = fmt.Sprintf("read it with param(%s, Value), and ", strings.ToLower(hole.Name))
		written = strings.Join(append([]string{"Value"}, hole.Path...), ".")
	}
	text := literalOf(l.term)
	switch {
	case text == hole.String():
		return reading + "write " + written + " without quotes and braces"
	case c.builtinName(l.goal) == "format":
		return reading + "write ~w, and add " + written + " to the arguments"
	case c.runsCommand(l.goal):
		return reading + fmt.Sprintf("pass %s itself as an argument, as in pi_bash(Program, [%[1]s])", written)
	}
	format := `"...~w..."`
	if len(text) <= longestExample && len(l.template.Holes) == 1 {
		format = show.Term(term.String(strings.Replace(strings.ReplaceAll(text, "~", "~~"), hole.String(), "~w", 1)))
	}
	return reading + fmt.Sprintf("build the text first, with format(string(Text), %s, [%s])", format, written)
}

func (c *checker) runsCommand(goal loader.Goal) bool {
	if c.builtin(goal) != "exec/2" {
		return false
	}
	call, _ := c.readToolCall(goal.Args()[0])
	return call.tool != nil && call.tool.Capability == "shell"
}
