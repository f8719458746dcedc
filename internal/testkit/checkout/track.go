package checkout

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// TrackSources makes go test run a test again, rather than report a cached pass, once the source of the
// packages that match the pattern, or of those they import, has changed. A test that runs the go command needs it:
// the cache knows only the files that the test's own process has opened or looked at.
func TrackSources(t testing.TB, pattern string) {
	t.Helper()
	// go test passes this flag only when it may cache the result.
	if log := flag.Lookup("test.testlogfile"); log == nil || log.Value.String() == "" {
		return
	}
	root := Path(t)
	once, _ := tracked.LoadOrStore(pattern, sync.OnceValues(func() (modTimes, error) { return visitSources(root, pattern) }))
	sources, err := once.(func() (modTimes, error))()
	if err != nil {
		t.Fatal(err)
	}
	// The cache reads the files' times after the test, so it would credit this pass to the edited source.
	t.Cleanup(func() {
		for path, modified := range sources {
			if stat, err := os.Stat(path); err != nil || !stat.ModTime().Equal(modified) {
				t.Errorf("%s changed while the tests ran; run them again, or with -count=1 to leave the cache out", path)
				return
			}
		}
	})
}

// tracked has, for each pattern, the function that visits its sources once.
var tracked sync.Map

// modTimes has the time of each file's last change, by path.
type modTimes map[string]time.Time

// listSources prints a line for each of the module's packages: its folder, then its files, with tabs between.
const listSources = `{{if and .Module .Module.Main}}{{.Dir}}{{range .GoFiles}}	{{.}}{{end}}{{range .EmbedFiles}}	{{.}}{{end}}{{end}}`

// visitSources looks at each source file, and opens its folder so that a new file counts as a change too.
func visitSources(root, pattern string) (modTimes, error) {
	var stderr strings.Builder
	list := exec.Command("go", "list", "-deps", "-f", listSources, pattern)
	list.Dir = root
	list.Stderr = &stderr
	packages, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", list, err, &stderr)
	}
	paths := []string{filepath.Join(root, "go.mod"), filepath.Join(root, "go.sum")}
	for line := range strings.Lines(string(packages)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for _, name := range fields[1:] {
			paths = append(paths, filepath.Join(fields[0], name))
		}
	}
	sources := modTimes{}
	opened := map[string]bool{}
	for _, path := range paths {
		stat, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		sources[path] = stat.ModTime()
		if folder := filepath.Dir(path); !opened[folder] {
			opened[folder] = true
			if _, err := os.ReadDir(folder); err != nil {
				return nil, err
			}
		}
	}
	return sources, nil
}
