package charttest

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"github.com/durableclause/durableclause/internal/testkit/checkout"
)

// Instruction returns the rest of the last line in a stage of the Dockerfile that starts with a word.
func Instruction(t testing.TB, stage, word string) (rest string) {
	t.Helper()
	text, err := os.ReadFile(checkout.Path(t, "Dockerfile"))
	must(t, err)
	inStage := false
	for line := range strings.Lines(string(text)) {
		first, after, _ := strings.Cut(strings.TrimSpace(line), " ")
		if first == "FROM" {
			inStage = strings.HasSuffix(after, " AS "+stage)
		}
		if inStage && first == word {
			rest = after
		}
	}
	if rest == "" {
		t.Fatalf("the Dockerfile has no %s in the stage %s", word, stage)
	}
	return rest
}

// Entrypoint returns that of both images.
func Entrypoint(t testing.TB) (argv []string) {
	t.Helper()
	must(t, json.Unmarshal([]byte(Instruction(t, "runtime", "ENTRYPOINT")), &argv))
	return argv
}

// BuildContext copies what .dockerignore lets through to a new folder.
func BuildContext(t testing.TB) string {
	t.Helper()
	root, context := os.DirFS(checkout.Path(t)), t.TempDir()
	rules, err := fs.ReadFile(root, ".dockerignore")
	must(t, err)
	patterns, err := ignorefile.ReadAll(strings.NewReader(string(rules)))
	must(t, err)
	matcher, err := patternmatcher.New(patterns)
	must(t, err)
	must(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		ignored, err := matcher.MatchesOrParentMatches(path)
		if ignored && entry.IsDir() && strings.HasPrefix(path, ".") {
			return fs.SkipDir
		}
		if err != nil || ignored || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		must(t, err)
		must(t, os.MkdirAll(filepath.Join(context, filepath.Dir(path)), 0o755))
		return os.WriteFile(filepath.Join(context, path), content, 0o644)
	}))
	return context
}

// Version is the release's name that Build gives as a build argument.
const Version = "v0-test"

// Build runs the Dockerfile's build command for a target, with more flags for go build, and returns where it puts dcctl.
func Build(t testing.TB, target string, flags ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", Instruction(t, "build-"+target, "RUN"))
	command.Dir = BuildContext(t)
	command.Env = append(os.Environ(), "TARGETARCH=", "VERSION="+Version, "GOFLAGS="+strings.Join(append(flags, "-buildvcs=false"), " "))
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output[max(0, len(output)-4000):])
	}
	built := strings.Fields(Instruction(t, target, "COPY"))[1]
	return filepath.Join(command.Dir, strings.TrimPrefix(built, Instruction(t, "source", "WORKDIR")))
}
