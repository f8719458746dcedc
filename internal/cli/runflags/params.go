package runflags

import (
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/factory"
)

// WarnOfUnreadParams tells of the parameters that neither the skill nor the draft's last step reads.
func (d Draft) WarnOfUnreadParams(f *factory.Factory, program *engine.Program) {
	f.Note(engine.UnreadParams(d.Inputs.Params, d.programs(program)...)...)
}

// programs returns the skill, and then any last step.
func (d Draft) programs(program *engine.Program) []*engine.Program {
	if d.lastStep == nil {
		return []*engine.Program{program}
	}
	return []*engine.Program{program, d.lastStep}
}
