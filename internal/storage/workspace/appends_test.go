package workspace

import (
	"os/exec"
	"strings"
	"testing"
)

// freshLog is that of a first attempt.
type freshLog struct{}

func (freshLog) IsDone(string) bool   { return false }
func (freshLog) Begin([]Append) error { return nil }

// runCommand does what a worker does for a command.
func runCommand(t *testing.T, before Tree, line string) Tree {
	folder := openFolder(t)
	check(t, folder.Checkout(t.Context(), before))
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = folder.Path()
	check(t, command.Run())
	return must(must(folder.Save(t.Context(), before.Blobs)).NoteAppends(t.Context(), before, line))
}

func TestRunsThatChangeOneFile(t *testing.T) {
	type step func(t *testing.T, tree Tree, word string) Tree
	appends := func(t *testing.T, tree Tree, word string) Tree {
		return must(tree.AppendFile(t.Context(), "out", []byte(word+"\n"), noon))
	}
	writes := func(text string) step {
		return func(t *testing.T, tree Tree, word string) Tree {
			return must(tree.WriteFile(t.Context(), "out", []byte(strings.ReplaceAll(text, "WORD", word)), noon))
		}
	}
	streams := func(t *testing.T, tree Tree, word string) Tree {
		return must(tree.ContinueFile(t.Context(), "out", []byte(word+"\n"), noon))
	}
	runs := func(line string) step {
		return func(t *testing.T, tree Tree, word string) Tree {
			return runCommand(t, tree, strings.ReplaceAll(line, "WORD", word))
		}
	}
	// Three runs start from base, with the words a, b and a.
	for name, test := range map[string]struct {
		base      files
		steps     []step
		want      string
		conflicts int
	}{
		"append to a file":                    {base: files{"out": "head\n"}, steps: []step{appends}, want: "head\na\nb\na\n"},
		"append to an empty file":             {base: files{"out": ""}, steps: []step{appends}, want: "a\nb\na\n"},
		"append to a new file":                {steps: []step{appends, appends}, want: "a\na\nb\nb\na\na\n"},
		"append after a header":               {steps: []step{writes("head\n"), appends}, want: "head\na\nb\na\n"},
		"append, then a command":              {steps: []step{appends, runs("touch out other")}, want: "a\nb\na\n"},
		"append, then overwrite":              {steps: []step{appends, writes("WORD\n")}, want: "a\n", conflicts: 1},
		"write a new file":                    {steps: []step{writes("WORD\n")}, want: "a\n", conflicts: 1},
		"write through a stream":              {steps: []step{writes(""), streams}, want: "a\n", conflicts: 1},
		"rewrite with a new line":             {base: files{"out": "head\n"}, steps: []step{writes("head\nWORD\n")}, want: "head\na\nb\n", conflicts: 1},
		"rewrite with a longer line":          {base: files{"out": "1"}, steps: []step{writes("1WORD")}, want: "1a", conflicts: 1},
		">> a file":                           {base: files{"out": "head "}, steps: []step{runs("echo WORD >> out")}, want: "head a\nb\na\n"},
		">> a new file":                       {steps: []step{runs(`echo WORD >>"./out" 2>/dev/null`)}, want: "a\nb\na\n"},
		">> a variable":                       {steps: []step{runs(`f=out; echo WORD >> "$f"`)}, want: "a\nb\na\n"},
		">> after a header":                   {steps: []step{runs("[ -f out ] || echo head > out; echo WORD >> out")}, want: "head\na\nb\na\n"},
		">> in a script":                      {base: files{"add.sh": "echo $1 >> out"}, steps: []step{runs("sh ./add.sh WORD")}, want: "a\nb\na\n"},
		"tee -a":                              {steps: []step{runs("echo WORD | tee -a out")}, want: "a\nb\na\n"},
		"tee -a of two":                       {steps: []step{runs("echo WORD | tee -a log out")}, want: "a\nb\na\n"},
		"awk":                                 {steps: []step{runs(`echo WORD | awk '{print >> "out"}'`)}, want: "a\nb\na\n"},
		"perl":                                {steps: []step{runs(`perl -e 'open(F, ">>out"); print F "WORD\n"'`)}, want: "a\nb\na\n"},
		"perl with a mode":                    {steps: []step{runs(`perl -e 'open(my $f, ">>", "out"); print $f "WORD\n"'`)}, want: "a\nb\na\n"},
		">> two variables":                    {steps: []step{runs(`f=out; g="$f.2"; echo WORD >> $f; echo x >> ${g}`)}, want: "a\nb\na\n"},
		">> an argument beside a >":           {steps: []step{runs(`set -- out; echo WORD >> "$1"; echo x > WORD.txt`)}, want: "a\nb\na\n"},
		">> a variable that leads out":        {steps: []step{runs(`log=/dev/null; echo WORD | tee out >> $log`)}, want: "a\n", conflicts: 1},
		">> an argument that leads out":       {steps: []step{runs(`set -- /dev/null; echo WORD > out; echo x >> "$1"`)}, want: "a\n", conflicts: 1},
		">> in a script without an extension": {base: files{"add": "echo $1 >> out"}, steps: []step{runs("sh ./add WORD")}, want: "a\nb\na\n"},
		"> a new file":                        {steps: []step{runs("echo WORD > out; echo x >> log")}, want: "a\n", conflicts: 1},
		">> a variable beside a tee":          {steps: []step{runs(`f=WORD; echo WORD | tee out >> "$f"`)}, want: "a\n", conflicts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			source := Source{Dir: test.base.writeTo(t, t.TempDir())}
			base, conflicts := test.base.tree(t, newMemoryStore()), 0
			for _, word := range []string{"a", "b", "a"} {
				final := base
				for _, step := range test.steps {
					final = step(t, final, word)
				}
				conflicts += len(must(source.Return(t.Context(), base, final, freshLog{})).Conflicts)
			}
			if got := filesOnDisk(t, source.Dir)["out"]; got != test.want || conflicts != test.conflicts {
				t.Errorf("got %q and %d conflicts, want %q and %d", got, conflicts, test.want, test.conflicts)
			}
		})
	}
}

func TestAnAppendLeavesAnEditedFileAlone(t *testing.T) {
	base := files{"edited": "head\n", "link": "head\n"}.tree(t, newMemoryStore())
	final := runCommand(t, base, "echo a >> edited; echo a >> link")
	theirs := files{"edited": "my head\n", "link": "-> target", "target": "head\nmine\n"}
	source := Source{Dir: theirs.writeTo(t, t.TempDir())}
	wantReport(t, must(source.Return(t.Context(), base, final, freshLog{})), Report{Conflicts: []string{"edited", "link"}})
	wantFiles(t, filesOnDisk(t, source.Dir), theirs)
}

func TestFindFileNamesInPrograms(t *testing.T) {
	for text, want := range map[string]string{
		`open("d/out.csv", "a").write(x)`:    "out.csv",
		`with open(path, mode='a+') as f:`:   "*",
		`open(f"{day}.log", "a")`:            "*.log",
		`fs.appendFileSync('out.txt', line)`: "out.txt",
		`to = "out.csv"; open(to, "a")`:      "out.csv",
		`to = find(); open(to, "a")`:         "*",
		`to=$(find); echo >> $to`:            "*",
		`to=a; to=b; echo >> $to`:            "*",
		`open("out.csv", "w")`:               "",
	} {
		if got := strings.Join(findFileNames(appendForms, text), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
