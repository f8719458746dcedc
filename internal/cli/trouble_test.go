package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/api/serviceerror"

	"github.com/durableclause/durableclause"
)

func TestAnUnpreparedNamespaceIsExplained(t *testing.T) {
	for cause, want := range map[error]string{
		serviceerror.NewNamespaceNotFound("agents"):                                                              "there is no namespace agents; correct TEMPORAL_NAMESPACE",
		serviceerror.NewInvalidArgument("Namespace agents has no mapping defined for search attribute DmlSkill"): "DmlSkill; start 'dcctl worker'",
		serviceerror.NewInvalidArgument("invalid query: column name 'DmlBatch' is not a valid search attribute"): "DmlBatch; start 'dcctl worker'",
	} {
		if err := explainNamespace("agents", fmt.Errorf("starting: %w", cause)); !strings.Contains(err.Error(), want) || exitCodeOf(err) != exitUnreachable {
			t.Errorf("%v became %v, with the code %d", cause, err, exitCodeOf(err))
		}
	}
	for _, other := range []error{nil, serviceerror.NewInvalidArgument("search attribute DmlLabels value size 3000 exceeds size limit 2048")} {
		if err := explainNamespace("agents", other); !errors.Is(err, other) {
			t.Errorf("%v became %v", other, err)
		}
	}
}

func TestAFollowerWithoutTheKeyLearnsThatTheRunGoesOn(t *testing.T) {
	err := leftGoing(t.Context(), "run", nil, "tidal", durableclause.ErrMissingKey)
	if exitCodeOf(err) != exitUsage || !strings.Contains(err.Error(), "has not stopped the run. With the key: dcctl watch tidal") {
		t.Errorf("got %v, with the code %d", err, exitCodeOf(err))
	}
}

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
	if json.Unmarshal(said, &line) != nil || line.Level != "ERROR" || !strings.Contains(line.Error, "modell") || code != exitUsage {
		t.Errorf("it exited with %d: %s", code, said)
	}
}
