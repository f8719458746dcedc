package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
)

func checkSource(source string) check.Report {
	_, report := engine.Check("test.dml", func(name string) (string, error) {
		if name != "test.dml" {
			return "", os.ErrNotExist
		}
		return source, nil
	}, engine.Inputs{}, check.Options{Tools: hosttool.ForChecker(), Secrets: func() (map[string]string, bool) {
		return map[string]string{"KEY": "", "UNSET": "it has no value"}, true
	}})
	return report
}

// A line of a script that should have a problem ends in "%! severity: pattern", which is matched against its message and fix.
// Each stretch between lines of "%---" is a skill of its own. The examples must have no problem at all.
func TestScripts(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/*.dml")
	examples, _ := filepath.Glob("../../examples/*.dml")
	if len(scripts) == 0 || len(examples) == 0 {
		t.Fatal("the scripts or the examples are missing")
	}
	for _, path := range append(scripts, examples...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		linesBefore := 0
		for skill := range strings.SplitSeq(string(data), "%---") {
			problems := checkSource(skill).Problems
			for number, line := range strings.Split(skill, "\n") {
				for _, expected := range strings.Split(line, "%! ")[1:] {
					at := slices.IndexFunc(problems, func(p engine.Problem) bool {
						return p.Line == number+1 && regexp.MustCompile("^"+strings.TrimSpace(expected)).MatchString(fmt.Sprint(p.Severity, ": ", p.Message, "; ", p.Fix))
					})
					if at < 0 {
						t.Errorf("%s:%d: missing %s", path, linesBefore+number+1, expected)
					} else {
						problems = slices.Delete(problems, at, at+1)
					}
				}
			}
			for _, p := range problems {
				t.Errorf("%s:%d: unexpected %s: %s; %s", path, linesBefore+p.Line, p.Severity, p.Message, p.Fix)
			}
			linesBefore += strings.Count(skill, "\n")
		}
	}
}

func TestAnalysis(t *testing.T) {
	report := checkSource(`agent_main(Request) :- output(working),
		user(Request), task("Plan."),
		exec(pi_bash(ls, []), _), exec(pi_workspace_list("."), _).`)
	if got, want := strings.Join(report.Capabilities, " "), "file_io shell tool_use(pi_bash) tool_use(pi_workspace_list)"; got != want {
		t.Errorf("got the capabilities %s, want %s", got, want)
	}
	if len(report.Problems) > 0 || len(report.Risks) != 1 || report.Risks[0].Level != check.Medium || report.Risks[0].Line != 2 {
		t.Errorf("got %+v", report)
	}
}

func TestFilesAreACapability(t *testing.T) {
	for goal, want := range map[string]string{
		`csv_read_file("a.csv", _)`:           "file_io",
		`csv_write_file("a.csv", [])`:         "file_io",
		`read_file_to_terms("a.pl", _, [])`:   "file_io",
		`phrase_from_file(remainder(_), "a")`: "file_io",
		`delete_directory_and_contents("a")`:  "file_io",
		`exists_file("a")`:                    "file_io",
		`load_xml("a.xml", _, [])`:            "file_io",
		`maplist(yaml_read, ["a.yaml"], _)`:   "file_io",
		`load_xml(string("<a/>"), _, [])`:     "",
	} {
		if got := strings.Join(checkSource("agent_main :- "+goal+".").Capabilities, " "); got != want {
			t.Errorf("%s: got %q, want %q", goal, got, want)
		}
	}
}

func TestWhichSkillsChangeFiles(t *testing.T) {
	for goal, want := range map[string]bool{
		`read_file("a", _)`:                           false,
		`exec(read_document("a.pdf"), _)`:             false,
		`exec(url_fetch(url: "u", offset: 0), _)`:     false,
		`exec(url_fetch(url: "u", save_to: "a"), _)`:  true,
		`exec(url_fetch("u", _{}, "a"), _)`:           true,
		`exec(bash("ls"), _)`:                         true,
		`exec(crm_export("a"), _)`:                    true,
		`Call = bash("ls"), exec(Call, _)`:            true,
		`maplist(exec, [bash("ls")], _)`:              true,
		`maplist(delete_file, ["a"])`:                 true,
		`forall(member(F, ["a"]), write_file(F, ""))`: true,
	} {
		read := func(string) (string, error) { return "agent_main :- " + goal + ".", nil }
		program, _ := engine.Check("test.dml", read, engine.Inputs{}, check.Options{Tools: hosttool.ForChecker(), MayHaveMoreTools: true})
		if got := program.ChangesFiles(hosttool.ForChecker()); got != want {
			t.Errorf("%s: got %v, want %v", goal, got, want)
		}
	}
}

// The checker runs on whatever a person or model writes, so it must take any text.
func FuzzCheck(f *testing.F) {
	scripts, _ := filepath.Glob("testdata/*.dml")
	for _, path := range scripts {
		data, _ := os.ReadFile(path)
		for skill := range strings.SplitSeq(string(data), "%---") {
			f.Add(skill)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, p := range checkSource(source).Problems {
			if p.Message == "" || strings.Contains(p.Message, "internal error") {
				t.Errorf("got %s", p)
			}
		}
	})
}

// Each pass has a limit on its work, so a mistake at the end of a large skill is found only if the work is linear.
func TestALargeSkillIsCheckedToItsEnd(t *testing.T) {
	const size = 1500
	var source strings.Builder
	for i := range size {
		fmt.Fprintf(&source, "kind(k%d).\nstep%[1]d(K, V) :- kind(K), assertz(f%[1]d(V)), f%[1]d(_), step%d(K, V).\n", i, i+1)
	}
	fmt.Fprintf(&source, `step%d(K, V) :- V = K, K == "k1", atom_length("a{K}", _).`, size)
	source.WriteString("\nagent_main :- choose(a, b, [k1, k2], K), pmap(step0, [K], _), step0(K, _), f7(_).")
	source.WriteString("\nother(X) :- choose(a, b, [k1], K), K == \"k1\", X = K.")
	var got []string
	for _, p := range checkSource(source.String()).Problems {
		got = append(got, p.Message)
	}
	for _, want := range []string{"{K} is not replaced", "this reads f7/1", `never equals "k1"`} {
		if !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("no problem says %s: %q", want, got)
		}
	}
}
