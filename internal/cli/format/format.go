// Package format writes the counts, names, times and commands in dcctl's messages.
package format

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// Path keeps a name that a command chose on one line.
func Path(path string) string { return terminal.Safe(strings.ReplaceAll(path, "\n", `\n`)) }

// SomeNames lists the first few names, and counts the rest.
func SomeNames(names []string) string {
	const mostNamed = 10
	list := strings.Join(names[:min(len(names), mostNamed)], ", ")
	if more := len(names) - mostNamed; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// Roles lists the roles' names.
func Roles(roles []api.Role, separator string) string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return strings.Join(names, separator)
}

// Command returns a command that can be pasted into a shell.
func Command(words ...string) string {
	return hosttool.Command{Argv: append([]string{"dcctl"}, words...)}.String()
}

// Plural returns a count with its noun.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// LocalTime returns the date and time in this machine's zone.
func LocalTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// RunPage returns the address of a run in the Temporal UI.
func RunPage(ui, id string) string { return ui + "/namespaces/default/workflows/" + url.PathEscape(id) }
