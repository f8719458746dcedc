package terminal

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// TestOnATerminal runs each script in testdata, in a folder with the files of testdata/skills.
// commands_test.go lists the commands. The scripts share one stack, so their runs' ids must differ.
func TestOnATerminal(t *testing.T) {
	testscript.RunT(scriptTest{World: e2e.NewWorld(t)}, testscript.Params{
		Dir:  "testdata",
		Cmds: scriptCommands(),
		Setup: func(env *testscript.Env) error {
			w := env.T().(scriptTest).With()
			w.Dir = env.WorkDir
			env.Values[scriptKey{}] = &script{World: w}
			return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join("testdata", "skills")))
		},
	})
}

// scriptTest has testscript run its scripts as subtests of a world.
type scriptTest struct{ *e2e.World }

func (t scriptTest) Run(name string, test func(testscript.T)) {
	t.Subtest(name, func(w *e2e.World) { test(scriptTest{World: w}) })
}

// Parallel does nothing, since a script may kill the stack or change the model.
func (scriptTest) Parallel() {}

func (scriptTest) Verbose() bool { return testing.Verbose() }
