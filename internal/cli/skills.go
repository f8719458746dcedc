package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skilldir"
)

type listedSkill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	skilldir.Contract
}

func (a *app) skillsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:               "skills DIR",
		Short:             "List the skills of a folder, as 'dcctl mcp' would serve them",
		Example:           "  dcctl skills examples\n  dcctl skills examples --json | jq -r .name",
		Args:              takes(1, 1),
		ValidArgsFunction: completeFolder,
		RunE:              func(_ *cobra.Command, args []string) error { return a.listSkills(args[0], asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print each skill as a line of JSON")
	return command
}

func completeFolder(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// readSkills says which files it leaves out, and why.
func (a *app) readSkills(dir string, inputs engine.Inputs) ([]skilldir.Skill, error) {
	skills, problems, err := skilldir.Read(dir, inputs, checkerOptions())
	if err != nil {
		return nil, usageError(err)
	}
	if len(problems) > 0 {
		a.screen.Line(terminal.Plain, problems.Error())
		a.note("skills with errors are left out.")
	}
	return skills, nil
}

func (a *app) listSkills(dir string, asJSON bool) error {
	skills, err := a.readSkills(dir, engine.Inputs{})
	if err != nil {
		return err
	}
	if len(skills) == 0 {
		a.screen.Line(terminal.Plain, dir+" has no skill; 'dcctl new' writes one.")
		return nil
	}
	if !asJSON {
		return a.showSkills(skills)
	}
	for _, skill := range skills {
		if err := printJSON(a, listedSkill{skill.Name, skill.Program.Doc(), skill.Contract()}, ""); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) showSkills(skills []skilldir.Skill) error {
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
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
