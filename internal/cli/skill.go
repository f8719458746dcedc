package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skilldir"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// skillPlace is where a skill's files are: beside it, or else in its workspace, if it has one.
type skillPlace struct{ path, workspace string }

func (p skillPlace) find(name string) string {
	name = strings.TrimPrefix(name, effect.Workspace+"/")
	if filepath.IsAbs(name) {
		return name
	}
	beside := filepath.Join(filepath.Dir(p.path), name)
	if _, err := os.Stat(beside); err != nil && p.workspace != "" && name != filepath.Base(p.path) {
		return filepath.Join(p.workspace, name)
	}
	return beside
}

// readSkill loads a skill with all that it consults or links, and returns every problem found, under the paths that a person would type.
func readSkill(place skillPlace, inputs engine.Inputs) (*engine.Program, check.Report) {
	options := checkerOptions()
	program, report := engine.Check(filepath.Base(place.path), func(name string) (string, error) { return readSource(place.find(name)) }, inputs, options)
	for i := range report.Problems {
		report.Problems[i].File = place.find(report.Problems[i].File)
	}
	for i := range report.Risks {
		report.Risks[i].File = place.find(report.Risks[i].File)
	}
	return program, report
}

func checkerOptions() check.Options {
	// Mistaken settings are for the commands that use them to report.
	s, _ := loadSettings()
	return check.Options{Tools: hosttool.ForChecker(), MCPServers: s.Tools.Servers(), OtherTools: s.Tools.Served, MayHaveMoreTools: !knowsAllTools(s)}
}

// knowsAllTools reports whether the worker is dcctl's own, and so has no tools but those of the settings.
func knowsAllTools(s settings.Settings) bool {
	info, running := stack.FolderIn(s.Home).Running()
	return s.UsesLocalStack() && (!running || info.Host == stack.InDcctl)
}

func readSource(path string) (string, error) {
	file, err := os.Open(path)
	var text string
	if err == nil {
		defer file.Close()
		text, err = skilldir.ReadSource(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", failure.Err
	}
	return text, err
}

// inputFlags are the flags of every command that runs a skill.
type inputFlags struct {
	params []string
	inputs engine.Inputs
	set    *pflag.FlagSet
	// earlier are those of a run that is replayed or forked. They stand for what is not given.
	earlier engine.Inputs
}

func (f *inputFlags) add(command *cobra.Command) {
	flags := command.Flags()
	f.set = flags
	flags.StringArrayVar(&f.params, "param", nil, "give the skill a parameter, as `KEY=VALUE`; may be repeated")
	flags.Int64Var(&f.inputs.Gas, "gas", engine.DefaultGas, "the most work that the Prolog may do, about in calls")
	flags.BoolVar(&f.inputs.Trace, "trace", false, "report each call that the skill's clauses make")
}

// loadSkill returns a skill that is fit to run on the command line's arguments, and prints its warnings.
func (a *app) loadSkill(f *inputFlags, place skillPlace, args []string) (*engine.Program, engine.Inputs, error) {
	inputs, err := f.parse(args)
	if err != nil {
		return nil, inputs, usageError(err)
	}
	program, err := a.checkSkill(place, inputs)
	if err != nil {
		return nil, inputs, err
	}
	if err := program.Accepts(len(inputs.Args)); err != nil {
		return nil, inputs, usageError(err)
	}
	return program, inputs, nil
}

func (a *app) checkSkill(place skillPlace, inputs engine.Inputs) (*engine.Program, error) {
	program, report := readSkill(place, inputs)
	problems := withoutNotes(report.Problems)
	if problems.HasErrors() {
		return nil, usageError(problems)
	}
	if len(problems) > 0 {
		a.screen.Line(terminal.Plain, problems.Error())
	}
	return program, nil
}

func withoutNotes(problems engine.Problems) engine.Problems {
	return slices.DeleteFunc(problems, func(p engine.Problem) bool { return p.Severity == loader.Note })
}

func (f *inputFlags) parse(args []string) (engine.Inputs, error) {
	inputs := f.inputs
	inputs.Seed = f.earlier.Seed
	inputs.MaxTurns = f.earlier.MaxTurns
	inputs.Memory = f.earlier.Memory
	inputs.Context = f.earlier.Context
	inputs.Compactors = f.earlier.Compactors
	inputs.ReusedSettings = f.earlier.ReusedSettings
	if !f.set.Changed("gas") {
		inputs.Gas = cmp.Or(f.earlier.Gas, inputs.Gas)
	}
	if len(args) == 0 {
		inputs.Args = f.earlier.Args
	}
	if inputs.Gas <= 0 {
		return inputs, errors.New("--gas must be positive")
	}
	for i, arg := range args {
		if !utf8.ValidString(arg) {
			return inputs, fmt.Errorf("argument %d is not UTF-8 text", i+1)
		}
		inputs.Args = append(inputs.Args, jsonterm.Quote(arg))
	}
	inputs.Params = map[string]json.RawMessage{}
	for _, param := range f.params {
		key, value, ok := strings.Cut(param, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		switch {
		case !ok || key == "":
			return inputs, fmt.Errorf("--param %s is not KEY=VALUE", param)
		case !utf8.ValidString(param):
			return inputs, fmt.Errorf("--param %q is not UTF-8 text", key)
		case inputs.Params[key] != nil:
			return inputs, fmt.Errorf("--param %s is given twice", key)
		}
		inputs.Params[key] = jsonterm.Quote(value)
	}
	for key, value := range f.earlier.Params {
		if inputs.Params[key] == nil {
			inputs.Params[key] = value
		}
	}
	return inputs, nil
}
