package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/cli/exit"
)

func TestAWorkersLastErrorIsInTheFormatOfItsLog(t *testing.T) {
	home := t.TempDir()
	t.Setenv("DCCTL_HOME", home)
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte("modell: a"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := os.Create(filepath.Join(home, "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	code := Main([]string{"worker", "--log-format=json"}, Environment{Stdin: os.Stdin, Stdout: out, Stderr: out})
	said, _ := os.ReadFile(out.Name())
	var line struct{ Level, Error string }
	if json.Unmarshal(said, &line) != nil || line.Level != "ERROR" || !strings.Contains(line.Error, "modell") || code != exit.BadUsage {
		t.Errorf("it exited with %d: %s", code, said)
	}
}
