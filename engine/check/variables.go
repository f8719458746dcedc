package check

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// checkVariables reports the variables that a clause uses only once, which are most often misspelt.
// It passes over those in named, and adds to that.
func (c *checker) checkVariables(clause *loader.Clause, named map[string]bool) {
	if c.summary.allowsSingletons || len(clause.Written.Vars) == 0 {
		return
	}
	// A model reads the names of a task's outputs and a tool's inputs, and {Name} is a use that the reader cannot see.
	if clause.Tool != nil {
		for _, input := range clause.Tool.Inputs {
			named[input.Name] = true
		}
	}
	c.store.Walk(clause.Body, func(sub term.Term) bool {
		if output, ok := term.Match(sub, loader.OutputName, 2); ok {
			named[string(output[0].(term.String))] = true
		} else if template, ok := sub.(*loader.Template); ok {
			for _, hole := range template.Holes {
				named[hole.Name] = true
			}
		}
		return true
	})
	for _, v := range clause.Written.Vars {
		if v.Uses == 1 && !named[v.Name] && !strings.HasPrefix(v.Name, "_") {
			c.reportAt(clause.Site.File, v.First.Start, loader.Warning, v.Name+" is used only once in this clause",
				c.suggest(v.Name, variableNames(clause), fmt.Sprintf("if that is meant, write _%s", v.Name)))
		}
	}
}

func variableNames(clause *loader.Clause) []string {
	names := make([]string, len(clause.Written.Vars))
	for i, v := range clause.Written.Vars {
		names[i] = v.Name
	}
	return names
}
