package author

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skilldir"
)

type listedSkill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	skilldir.Contract
}

// NewSkillsCommand returns 'dcctl skills'.
func NewSkillsCommand(f *factory.Factory) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:               "skills DIR",
		Short:             "List the skills of a folder, as 'dcctl mcp' would serve them",
		Example:           "  dcctl skills examples\n  dcctl skills examples --json | jq -r .name",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteFolder,
		RunE:              func(_ *cobra.Command, args []string) error { return runSkills(f, args[0], asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print each skill as a line of JSON")
	return command
}

// readSkills says which files it leaves out, and why.
func readSkills(f *factory.Factory, dir string, inputs engine.Inputs) ([]skilldir.Skill, error) {
	skills, problems, err := skilldir.Read(dir, inputs, f.CheckOptions())
	if err != nil {
		return nil, exit.Usage(err)
	}
	if len(problems) > 0 {
		f.Screen.Line(terminal.Plain, problems.Error())
		f.Note("skills with errors are left out.")
	}
	return skills, nil
}

func runSkills(f *factory.Factory, dir string, asJSON bool) error {
	skills, err := readSkills(f, dir, engine.Inputs{})
	if err != nil {
		return err
	}
	if len(skills) == 0 {
		f.Screen.Line(terminal.Plain, dir+" has no skill; 'dcctl new' writes one.")
		return nil
	}
	if !asJSON {
		return showSkills(f, skills)
	}
	for _, skill := range skills {
		if err := f.PrintJSON(listedSkill{Name: skill.Name, Description: skill.Program.Doc(), Contract: skill.Contract()}, ""); err != nil {
			return err
		}
	}
	return nil
}

func showSkills(f *factory.Factory, skills []skilldir.Skill) error {
	table := tabwriter.NewWriter(f.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SKILL\tARGUMENTS\tPARAMETERS\tDESCRIPTION")
	for _, skill := range skills {
		var forms, parameters []string
		contract := skill.Contract()
		for _, form := range contract.Forms {
			forms = append(forms, cmp.Or(strings.Join(form, " "), "-"))
		}
		for _, parameter := range contract.Parameters {
			parameters = append(parameters, parameter.Name)
		}
		cells := []string{skill.Name, strings.Join(forms, " | "), strings.Join(parameters, " "), effect.Headline(skill.Program.Doc())}
		for i, cell := range cells {
			cells[i] = cmp.Or(terminal.OneLine(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
