package install

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/durableclause/durableclause"

var serverModules = []string{"go.temporal.io/server", "github.com/temporalio/ui-server", "github.com/nats-io/nats-server"}

func mentionsAServer(text string) bool {
	return slices.ContainsFunc(serverModules, func(server string) bool { return strings.Contains(text, server) })
}

func TestFewPackagesLinkTheServers(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	var linking []string
	for line := range strings.Lines(string(out)) {
		if name, imports, _ := strings.Cut(line, " "); mentionsAServer(imports) {
			linking = append(linking, strings.TrimPrefix(name, module+"/"))
		}
	}
	if want := []string{"cmd/dcctl", "internal/stack/servers", "localstack", "test/chaos/servers"}; !slices.Equal(linking, want) {
		t.Errorf("the servers are linked by %q, want %q", linking, want)
	}
}
