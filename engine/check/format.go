package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

var formatDirective = regexp.MustCompile("(?s)~(\\*|`.|[0-9]*):?(.?)")

func (c *checker) checkFormat(goal loader.Goal) {
	args := goal.Args()
	template, arguments := args[len(args)-2], args[len(args)-1]
	text, isText := term.Text(template)
	given, isList := c.store.AsList(arguments)
	if !isText || !isList {
		return
	}
	wanted := 0
	for _, match := range formatDirective.FindAllStringSubmatch(text, -1) {
		if match[1] == "*" {
			wanted++
		}
		switch letter := match[2]; {
		case letter == "W":
			wanted += 2
		case strings.ContainsAny(letter, "acdDefghHiIkpqrRsw@"):
			wanted++
		case !strings.ContainsAny(letter, "nNt|+~"):
			c.warn(goal.Site, fmt.Sprintf("%q is not a directive of format", match[0]), "write ~w for a value, ~2f for two decimals, and ~~ for a tilde")
			return
		}
	}
	if wanted != len(given) {
		c.warn(goal.Site, fmt.Sprintf("the format's count of arguments is %d, but the list has %d", wanted, len(given)),
			"give one item for each ~w, ~a, ~d and the like; to print a list as one value, write [List]")
	}
}
