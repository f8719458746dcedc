package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/cli/exit"
)

func TestABuildWithoutServersSaysSo(t *testing.T) {
	dir := t.TempDir()
	home := filepath.Join(dir, "home")
	skill := filepath.Join(dir, "skill.dml")
	for _, name := range []string{"TEMPORAL_ADDRESS", "TEMPORAL_PROFILE", "TEMPORAL_CONFIG_FILE", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", dir)
	t.Setenv("DCCTL_HOME", home)
	if err := os.WriteFile(skill, []byte("agent_main."), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"submit", skill}, {"list"}, {"up"}, {"up", "--foreground"}, {"up", "--restart"}, {"ui"}, {"worker"}, {"keys", "list"}} {
		out, err := os.Create(filepath.Join(dir, "out"))
		if err != nil {
			t.Fatal(err)
		}
		code := Main(args, Environment{Stdin: os.Stdin, Stdout: out, Stderr: out})
		out.Close()
		if said, _ := os.ReadFile(out.Name()); code != exit.Unreachable || !strings.Contains(string(said), "this build of dcctl has no local stack") {
			t.Errorf("%q exited with %d: %s", args, code, said)
		}
	}
	if _, err := os.Stat(home); err == nil {
		t.Error("it has made a home")
	}
}
