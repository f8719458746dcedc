package jobs

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/testkit/checkout"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

const (
	// tutorialSkill is where the reader's copy of the skill is, from the home folder.
	tutorialSkill = "tutorial/study.dml"
	// These are the page's names for the test's own site and home folder.
	tutorialSite = "https://alder.example"
	tutorialHome = "/home/you"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// TestTheTutorial does what docs/tutorial.md says, in its order. It runs the commands of each console block,
// makes the edit of each diff block, and requires the skill to be what a prolog block shows.
func TestTheTutorial(t *testing.T) {
	page, err := os.ReadFile(checkout.Path(t, "docs", "tutorial.md"))
	reader := newTutorialReader(t)
	reader.Must(err)
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		switch language, text := block[1], block[2]; language {
		case "console":
			reader.runCommands(text)
		case "diff":
			reader.editSkill(text)
		case "prolog":
			e2e.Equal(reader.World, "the skill", reader.ReadFile(tutorialSkill), text)
		case "sh":
			// These install dcctl and choose a model, which the harness has done in its own way.
			if strings.Contains("\n"+text, "\ndcctl ") {
				t.Errorf("only a console block is run, so this one is not:\n%s", text)
			}
		default:
			t.Errorf("nothing checks a block of %q:\n%s", language, text)
		}
	}
	if reader.ModelCalls() == 0 {
		t.Error("the page never called the model")
	}
}

// tutorialReader is one shell, which starts in a copy of the repository's examples and has dcctl on its path.
type tutorialReader struct {
	*e2e.World
	shell  *interp.Runner
	screen *os.File
	site   string
}

func newTutorialReader(t *testing.T) *tutorialReader {
	w := e2e.NewWorld(t)
	w.Model.Use(answerTutorial)
	w.Configure("prices: {scripted: {input: 2, output: 10}}")
	clone := t.TempDir()
	w.Must(os.CopyFS(filepath.Join(clone, "examples", "tutorial"), os.DirFS(w.Example("tutorial"))))
	bin := t.TempDir()
	w.Must(os.Symlink(w.Program, filepath.Join(bin, "dcctl")))
	w = w.With("PATH="+bin+":"+os.Getenv("PATH"), "TZ="+zoneFarFromSeven(), e2e.AdmitSites)

	screen, err := os.OpenFile(filepath.Join(t.TempDir(), "screen"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	w.Must(err)
	t.Cleanup(func() { screen.Close() })
	shell, err := interp.New(interp.Dir(clone), interp.Env(expand.ListEnviron(w.Env...)), interp.StdIO(nil, screen, screen))
	w.Must(err)
	site := w.Site(func(out http.ResponseWriter, in *http.Request) {
		if in.URL.Path != "/investors" {
			http.NotFound(out, in)
			return
		}
		http.ServeFile(out, in, filepath.Join(clone, "examples", "tutorial", "reports", "alder.md"))
	})
	return &tutorialReader{World: w, shell: shell, screen: screen, site: site}
}

// zoneFarFromSeven keeps the page's schedule, which is for 7:00, from firing by itself during the test.
func zoneFarFromSeven() string {
	if time.Now().UTC().Hour() < 12 {
		return "Asia/Tokyo"
	}
	return "UTC"
}

// runCommands runs each line that starts with "$ ", and requires it to succeed and print the lines below it.
func (r *tutorialReader) runCommands(block string) {
	for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(block, -1)[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		printed := r.run(command)
		if !isShownAs(printed, shown) {
			r.Errorf("$ %s\n%s\nThe page shows:\n%s", command, printed, shown)
		}
		r.pauseAfter(command, printed)
	}
}

// run returns what a command printed, on both of its streams.
func (r *tutorialReader) run(command string) string {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(command, tutorialSite, r.site)), "")
	r.Must(err)
	r.Must(r.screen.Truncate(0))
	ctx, cancel := context.WithTimeout(r.Context(), e2e.Timeout)
	defer cancel()
	failure := r.shell.Run(ctx, parsed)
	printed, err := os.ReadFile(r.screen.Name())
	r.Must(err)
	if failure != nil {
		r.Fatalf("$ %s\n%s%v", command, printed, failure)
	}
	return strings.NewReplacer(r.site, tutorialSite, r.Dir, tutorialHome).Replace(withoutProgress(string(printed)))
}

var batchProgress = regexp.MustCompile(`(?m)^\d+/\d+ done .*\n`)

// withoutProgress keeps only a batch's last count of rows, as a terminal does, where each count replaces the one before.
func withoutProgress(printed string) string {
	counts := batchProgress.FindAllString(printed, -1)
	for _, count := range counts[:max(len(counts)-1, 0)] {
		printed = strings.Replace(printed, count, "", 1)
	}
	return printed
}

// pauseAfter waits for what a command has left going, and what is over by the time that a person has typed the next one.
func (r *tutorialReader) pauseAfter(command, printed string) {
	if strings.HasSuffix(command, "--detach") {
		r.UntilBatch(strings.TrimSpace(printed), func(state durableclause.BatchState) bool {
			return state.Rows.Waiting > 0 && state.Rows.Waiting+state.Rows.Completed == state.Rows.Total
		})
		r.Until("the inbox to list the row", func() bool { return r.Dcctl("inbox", "--json").Stdout != "" })
	}
	if variable, _, isTrigger := strings.Cut(command, "=$(dcctl schedule trigger"); isTrigger {
		r.UntilFiringEnds(r.shell.Vars[variable].Str)
		e2e.UntilNextSecond()
	}
}

// editSkill replaces the lines that a diff keeps or removes with those that it keeps or adds.
func (r *tutorialReader) editSkill(diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	skill := r.ReadFile(tutorialSkill)
	if strings.Count(skill, before) != 1 {
		r.Fatalf("this edit has no single place in the skill:\n%s\nThe skill:\n%s", diff, skill)
	}
	r.WriteFile(tutorialSkill, strings.Replace(skill, before, after, 1))
}

// varying matches what differs from one run to the next: times, the estimate of a duration, ports and the stack's secret.
var varying = regexp.MustCompile(strings.Join([]string{
	`\d{4}-\d\d-\d\d[T ]\d\d((:|%3A)\d\d){2}`,
	`(?m:^Time  .*)`,
	`127\.0\.0\.1:\d+`,
	`token=\w+`,
}, "|"))

// isShownAs reports whether a page shows an output, where a line "..." stands for any lines.
// The width of the gaps between columns does not count, since it follows the varying parts.
func isShownAs(printed, shown string) bool {
	var pattern strings.Builder
	for _, line := range steadyLines(shown) {
		if line == "...\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(strings.Join(steadyLines(printed), ""))
}

func steadyLines(text string) (lines []string) {
	for line := range strings.Lines(varying.ReplaceAllString(text, "~")) {
		lines = append(lines, strings.Join(strings.Fields(line), " ")+"\n")
	}
	return lines
}

func TestAPageMustShowWhatWasPrinted(t *testing.T) {
	const printed = "Run  a\nsince 2030-01-31 07:00:00\n8 calls (2.5)\n"
	for shown, isRight := range map[string]bool{
		"Run a\nsince 2027-02-01 09:30:12\n8 calls (2.5)\n": true,
		"...\n8 calls (2.5)\n":                              true,
		"Run a\n...\n":                                      true,
		"Run a\n":                                           false,
		"8 calls (2.5)\n":                                   false,
		"...\n9 calls (2.5)\n":                              false,
		"...\n8 calls (2.5)\nRun a\n":                       false,
		"":                                                  false,
	} {
		if isShownAs(printed, shown) != isRight {
			t.Errorf("%q: want %v", shown, isRight)
		}
	}
}
