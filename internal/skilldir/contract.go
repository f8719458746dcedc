package skilldir

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/durableclause/durableclause/engine"
)

// Contract is how a skill is called.
type Contract struct {
	// Forms has the names of the arguments of each agent_main, the longest first.
	Forms      [][]string  `json:"arguments"`
	Parameters []Parameter `json:"parameters"`
}

// Parameter is one that a caller may give.
type Parameter struct {
	engine.Parameter
	// Required says that no form can succeed without it.
	Required bool `json:"required,omitempty"`
}

// An argument's name starts with a capital, so that it is never that of a parameter, and is one that any provider accepts.
var argumentName = regexp.MustCompile(`^[A-Z]\w{0,63}$`)

// Contract returns the skill's arguments and parameters.
func (s Skill) Contract() Contract {
	contract := Contract{Parameters: []Parameter{}}
	entries := s.Program.Entries()
	for _, entry := range entries {
		form := []string{}
		for i, name := range entry.Args {
			for n := i + 1; !argumentName.MatchString(name) || slices.Contains(form, name); n++ {
				name = fmt.Sprint("Argument", n)
			}
			form = append(form, name)
		}
		contract.Forms = append(contract.Forms, form)
	}
	for _, parameter := range s.Program.Parameters() {
		required := true
		for _, entry := range entries {
			required = required && slices.Contains(entry.Params, parameter.Name)
		}
		contract.Parameters = append(contract.Parameters, Parameter{parameter, required})
	}
	return contract
}
