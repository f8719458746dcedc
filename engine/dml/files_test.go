package dml_test

import (
	"encoding/json"
	"path"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/ordered"
)

// memoryFiles is a workspace by absolute path. A folder is there if a file is in it.
type memoryFiles map[string]string

func (files memoryFiles) names(folder string) (names []string) {
	found := map[string]bool{}
	for file := range files {
		if below, ok := strings.CutPrefix(file, folder+"/"); ok {
			name, _, _ := strings.Cut(below, "/")
			found[name] = true
		}
	}
	return ordered.Keys(found)
}

func (files memoryFiles) answer(t *testing.T, call *effect.FileCall) effect.Result {
	t.Helper()
	text, isFile := files[call.Path]
	names := files.names(call.Path)
	var value []byte
	switch {
	case call.Op == effect.WriteFile:
		files[call.Path] = call.Text
	case call.Op == effect.AppendFile:
		files[call.Path] += call.Text
	case call.Op == effect.DeleteFile || call.Op == effect.DeleteFolder && len(names) == 0:
		delete(files, call.Path)
	case !isFile && len(names) == 0:
		return effect.Result{Fault: &effect.Fault{Kind: effect.NoSuchFile, Message: path.Base(call.Path)}}
	case call.Op == effect.ReadFile:
		value, _ = json.Marshal(text)
	case call.Op == effect.StatFile:
		value, _ = json.Marshal(effect.FileInfo{IsFolder: !isFile})
	case call.Op == effect.ListFolder:
		value, _ = json.Marshal(names)
	default:
		t.Fatalf("unexpected %+v", call)
	}
	return effect.Result{Value: value}
}

func solveWithFiles(t *testing.T, number version.Number, goal string) string {
	t.Helper()
	files := memoryFiles{
		"/workspace/d/a.txt":    `"a". `,
		"/workspace/d/b.TSV":    "#c\n1\t2\n\"3\n\"\t4\n",
		"/workspace/d/.hidden":  "",
		"/workspace/d/e/f.txt":  "f",
		"/workspace/broken.csv": "a\n\"b\n",
	}
	source := `agent_main :- catch(findall(X, (` + goal + `), Got), error(Got, _), true), format(string(S), "~q", [Got]), answer(S).`
	world := func(request *effect.Request) effect.Result { return files.answer(t, request.File) }
	return script.DriveSkill(t, script.Skill(number, source), engine.Inputs{}, 1_000_000, world, script.OldestFirst).String()
}

func TestOptionsOnFiles(t *testing.T) {
	for goal, want := range map[string]string{
		`absolute_file_name(d/a, X, [extensions([md, txt]), access(read)])`:                `['/workspace/d/a.txt']`,
		`absolute_file_name(a, X, [extensions([md, '']), solutions(all), relative_to(d)])`: `['/workspace/d/a.md','/workspace/d/a']`,
		`absolute_file_name(e, X, [file_type(directory), relative_to('d/a.txt')])`:         `['/workspace/d/e']`,
		`absolute_file_name(d, X, [access(read)])`:                                         `existence_error(source_sink,d)`,
		`absolute_file_name(none, X, [access(exist), file_errors(fail)])`:                  `[]`,
		`expand_file_name('*/e/*.txt', X)`:                                                 `[['d/e/f.txt']]`,
		`llm([_{role: narrator, content: ""}], X)`:                                         `domain_error(role,narrator)`,
		`access_file(d, X)`:       `instantiation_error`,
		`access_file(d, execute)`: `domain_error(io_mode,execute)`,
		`read_file_to_string('d/e/f', X, [extensions([txt]), encoding(utf8)])`:                          `["f"]`,
		`read_file_to_string('d/a.txt', X, [encoding(iso_latin_1)])`:                                    `domain_error(read_file_to_string_option,encoding(iso_latin_1))`,
		`read_file_to_codes('d/e/f.txt', X, [tail([33])])`:                                              `[[102,33]]`,
		`read_file_to_terms('d/a.txt', X, [double_quotes(atom), tail([z])])`:                            `[[a,z]]`,
		`phrase_from_file(string(X), 'd/e/f.txt')`:                                                      `[[102]]`,
		`open(o, write, _, [bom(true), alias = out]), close(out), read_file_to_codes(o, X, [])`:         `[[65279]]`,
		`csv_read_file('d/b.TSV', X, [skip_header(#), encoding(utf8)])`:                                 `[[row(1,2),row('3\n',4)]]`,
		`X = N-Row, csv_read_file_row('d/b.TSV', Row, [line(N), skip_header(#)])`:                       `[1-row(1,2),2-row('3\n',4)]`,
		`csv_read_file_row('broken.csv', X, [])`:                                                        `syntax_error(csv_quote)`,
		`csv_write_file('o.tsv', [row(a, b)], [separator(0';)]), read_file('o.tsv', X)`:                 `["a;b\r\n"]`,
		`directory_member(d, X, [recursive(true), extensions([txt])])`:                                  `['d/a.txt','d/e/f.txt']`,
		`directory_member(d, X, [recursive(true), hidden(false), exclude('a*'), exclude_directory(e)])`: `['d/b.TSV','d/e']`,
		`delete_directory_and_contents(d), directory_member('.', X, [])`:                                `['broken.csv']`,
	} {
		if got := solveWithFiles(t, version.Current, goal); got != want {
			t.Errorf("%s gave %s, want %s", goal, got, want)
		}
	}
}

func TestOptionsOnFilesInVersion1(t *testing.T) {
	for goal, want := range map[string]string{
		`absolute_file_name(none, X, [extensions([txt]), access(read)])`:    `['/workspace/none']`,
		`read_file_to_codes('d/e/f.txt', X, [tail([33]), encoding(octet)])`: `[[102]]`,
		`open(o, write, S, [bom(true)]), close(S), read_file(o, X)`:         `[""]`,
		`csv_read_file('d/b.TSV', X, [])`:                                   `[]`,
		`expand_file_name('*/e/*.txt', X)`:                                  `[[]]`,
		`access_file('d/a.txt', execute), X = yes`:                          `[yes]`,
	} {
		if got := solveWithFiles(t, version.First, goal); got != want {
			t.Errorf("%s gave %s, want %s", goal, got, want)
		}
	}
}
