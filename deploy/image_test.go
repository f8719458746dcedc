package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/deploy/charttest"
)

// The slim image's program is really built, and run, by the tests of the pods.
func TestTheBuildContextHasAllThatTheFullImageNeeds(t *testing.T) {
	t.Parallel()
	charttest.Build(t, "full", "-n")
}

func TestTheImageIsBuiltWithTheModulesGo(t *testing.T) {
	module, err := os.ReadFile(filepath.Join("..", "go.mod"))
	must(t, err)
	_, tag, _ := strings.Cut(charttest.Instruction(t, "source", "FROM"), "golang:")
	if version, _, _ := strings.Cut(tag, "-"); !strings.Contains(string(module), "\ngo "+version+"\n") {
		t.Errorf("the Dockerfile has Go %s, and go.mod another", version)
	}
}
