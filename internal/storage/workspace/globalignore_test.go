package workspace

import (
	"os/exec"
	"testing"
)

func TestGlobalIgnoreIsFoundAsGitFindsIt(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	const setting = "[core]\n\texcludesFile = "
	for name, test := range map[string]struct {
		around files
		xdg    bool
		want   string
	}{
		"none":                    {},
		"the default":             {around: files{"home/.config/git/ignore": "default"}, want: "default"},
		"XDG_CONFIG_HOME":         {around: files{"home/.config/git/ignore": "default", "xdg/git/ignore": "xdg"}, xdg: true, want: "xdg"},
		"a setting":               {around: files{"home/.config/git/ignore": "default", "home/.gitconfig": setting + "~/mine", "home/mine": "set"}, want: "set"},
		"a setting that is empty": {around: files{"home/.config/git/ignore": "default", "home/.gitconfig": setting}},
		"an included setting":     {around: files{"home/.gitconfig": "[include]\npath = more", "home/more": setting + "~/mine", "home/mine": "set"}, want: "set"},
		"the repository's own": {
			around: files{"home/.gitconfig": setting + "~/mine", "home/mine": "set", "repo/.git/config": setting + "local", "repo/local": "own"}, want: "own",
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := files{"repo/sub/": "", "repo/.git/HEAD": "ref: refs/heads/main\n", "repo/.git/objects/": "", "repo/.git/refs/": ""}.writeTo(t, t.TempDir())
			test.around.writeTo(t, top)
			user := GlobalIgnore{Env: map[string]string{"HOME": top + "/home", "GIT_CONFIG_NOSYSTEM": "1"}}
			if test.xdg {
				user.Env["XDG_CONFIG_HOME"] = top + "/xdg"
			}
			if got := must(user.Read(t.Context(), top+"/repo/sub")).Text; got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestGlobalIgnoreIsReadAgainInAnotherEnvironment(t *testing.T) {
	config := files{"git/ignore": "first"}.writeTo(t, t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", config)
	submitted := must(GlobalIgnore{}.Read(t.Context(), t.TempDir()))
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	files{"git/ignore": "second"}.writeTo(t, config)
	if got := must(submitted.Read(t.Context(), t.TempDir())).Text; got != "second" {
		t.Errorf("got %q", got)
	}
	t.Setenv("PATH", "")
	if got := must(submitted.Read(t.Context(), t.TempDir())).Text; got != "second" {
		t.Errorf("without git, got %q", got)
	}
}

func TestGlobalRulesAreTheWeakest(t *testing.T) {
	taken := files{".gitignore": "!kept.key", "kept.key": "", "shared.key": "", "top": ""}
	dir := files{".git/info/exclude": "!shared.key", "sub/.env": "", "sub/a.key": "", "sub/anchored": ""}.writeTo(t, t.TempDir())
	source := Source{Dir: taken.writeTo(t, dir+"/sub"), GlobalIgnore: ".env\n*.key\n/top\n/sub/anchored"}
	tree, _, err := source.Capture(t.Context(), newMemoryStore())
	check(t, err)
	wantFiles(t, filesInTree(t, tree), taken)
	final := must(tree.AppendFile(t.Context(), ".env", []byte("planted"), noon))
	wantReport(t, must(source.Return(t.Context(), tree, final, freshLog{})), Report{Skipped: []string{".env"}})
}
