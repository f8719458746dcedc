package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestASupervisorLeavesNoDescendant(t *testing.T) {
	// Each of three generations starts a session of its own, and the last says when all are there.
	const daemons = `mkfifo ready; cat >daemon <<'END'
echo $$ >>ids
if [ $1 = 0 ]; then echo >ready; else setsid sh daemon $(($1 - 1)) & fi
exec sleep 600
END
setsid sh daemon 2 & read -r line <ready; `
	for ending, code := range map[string]int{"exit 3": 3, "kill -9 $$": 137} {
		spec := shell(t, daemons+ending)
		spec.Supervised = true
		if got, err := Run(t.Context(), spec); err != nil || got.ExitCode != code || got.TimedOut {
			t.Errorf("%s: got %+v, %v", ending, got, err)
		}
		ids, err := os.ReadFile(filepath.Join(spec.Dir, "ids"))
		if len(strings.Fields(string(ids))) != 3 {
			t.Fatalf("the daemons are %q (%v)", ids, err)
		}
		for id := range strings.FieldsSeq(string(ids)) {
			if _, err := os.Stat("/proc/" + id); err == nil {
				t.Errorf("%s: process %s is still there", ending, id)
			}
		}
	}
}

func TestASupervisedCommandTimesOut(t *testing.T) {
	for _, timeout := range []time.Duration{time.Millisecond, 100 * time.Millisecond} {
		spec := shell(t, `trap "" TERM; sleep 600`)
		spec.Supervised = true
		spec.Timeout = timeout
		if got, err := Run(t.Context(), spec); err != nil || !got.TimedOut || got.ExitCode != 124 {
			t.Errorf("after %v: got %+v, %v", timeout, got, err)
		}
	}
}
