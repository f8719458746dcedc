package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// gitVariables are those by which git finds a person's settings.
var gitVariables = []string{"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}

// GlobalIgnore is a person's global git ignore file, with what another process needs to find it again.
type GlobalIgnore struct {
	// Env has those of the person's variables that say where git's settings are. Nil stands for this process's.
	Env  map[string]string `json:"env"`
	File string            `json:"file,omitempty"`
	Text string            `json:"text,omitempty"`
}

// Read returns the file that git would now use in dir, with its text.
func (g GlobalIgnore) Read(ctx context.Context, dir string) (GlobalIgnore, error) {
	if g.Env == nil {
		g.Env = map[string]string{}
		for _, name := range gitVariables {
			if value, isSet := os.LookupEnv(name); isSet {
				g.Env[name] = value
			}
		}
	}
	file, err := g.find(ctx, dir)
	if err != nil {
		return g, err
	}
	text, err := readIfRegular(file, os.Stat)
	return GlobalIgnore{Env: g.Env, File: file, Text: string(text)}, err
}

// find asks git for core.excludesFile, since its settings can include others, on conditions.
func (g GlobalIgnore) find(ctx context.Context, dir string) (string, error) {
	const exitUnset = 1
	if _, err := exec.LookPath("git"); err != nil {
		return cmp.Or(g.File, g.defaultFile()), nil
	}
	git := exec.CommandContext(ctx, "git", "config", "--null", "--path", "--get", "core.excludesFile")
	git.Dir = dir
	git.Env = g.environ()
	output, err := git.Output()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case hasExited && exit.ExitCode() == exitUnset:
		return g.defaultFile(), nil
	case hasExited:
		return "", fmt.Errorf("git config: %s", cmp.Or(string(bytes.TrimSpace(exit.Stderr)), exit.Error()))
	case err != nil:
		return "", err
	}
	file := strings.TrimSuffix(string(output), "\x00")
	if file == "" || filepath.IsAbs(file) {
		return file, nil
	}
	root, _, err := findRepository(dir)
	return filepath.Join(cmp.Or(root, dir), file), err
}

func (g GlobalIgnore) defaultFile() string {
	if config := g.Env["XDG_CONFIG_HOME"]; config != "" {
		return filepath.Join(config, "git", "ignore")
	}
	if home := g.Env["HOME"]; home != "" {
		return filepath.Join(home, ".config", "git", "ignore")
	}
	return ""
}

// environ also drops the variables that would have git read another repository's settings, or one file alone.
func (g GlobalIgnore) environ() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(gitVariables, name) || name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_CONFIG"
	})
	for name, value := range g.Env {
		variables = append(variables, name+"="+value)
	}
	return variables
}
