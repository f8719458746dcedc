package cli

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/testkit/golden"
)

func TestGeneratedReference(t *testing.T) {
	root := newRootCommand(factory.New(Environment{}))
	var page strings.Builder
	fmt.Fprintf(&page, "# dcctl\n\nGenerated from the code by `task docs`.\n\n%s\n\nShell completion: `source <(dcctl completion bash)`, and likewise for zsh and fish.\n\n`dcctl --version` prints the version, the commit and the Go version.\n", root.Long)
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				newDescribeCommand(t, &page, command)
			}
		}
	}
	golden.Page(t, "../../docs/dcctl.md", page.String())
}

func newDescribeCommand(t *testing.T, page *strings.Builder, command *cobra.Command) {
	if command.Example == "" {
		t.Errorf("%s has no example", command.CommandPath())
	}
	for _, member := range command.Commands() {
		newDescribeCommand(t, page, member)
	}
	if !command.HasSubCommands() {
		usage := strings.TrimRight(command.Example+"\n\n"+command.Flags().FlagUsagesWrapped(116), "\n")
		fmt.Fprintf(page, "\n### `%s %s`\n\n%s\n\n```text\n%s\n```\n", command.Parent().CommandPath(), command.Use, cmp.Or(command.Long, command.Short+"."), usage)
	}
}
