package machine

import "github.com/durableclause/durableclause/engine/term"

// argumentPlan is the order in which a call makes its arguments. Most are variables that have a value, and a loop
// that only copies those is several times as quick as one that may also build.
type argumentPlan struct {
	// steps has first the arguments to build, then those to copy, and last those that are in their slot already.
	steps []argumentStep
	// built and changed are where the first two kinds end.
	built, changed int32
	// inPlace says that a last call may write the arguments over the first slots of its own frame.
	inPlace bool
}

type argumentStep struct{ from, to int32 }

func planArguments(args []pattern) argumentPlan {
	plan := argumentPlan{steps: make([]argumentStep, 0, len(args)), inPlace: true}
	var overwritten [MaxArity]bool
	add := func(isWanted func(p *pattern, place int32) bool) int32 {
		for i := range args {
			if p := &args[i]; isWanted(p, int32(i)) {
				plan.steps = append(plan.steps, argumentStep{from: p.slot, to: int32(i)})
				plan.inPlace = plan.inPlace && !p.usesAny(overwritten[:len(args)])
				overwritten[i] = true
			}
		}
		return int32(len(plan.steps))
	}
	plan.built = add(func(p *pattern, _ int32) bool { return p.kind != boundSlot })
	plan.changed = add(func(p *pattern, place int32) bool { return p.kind == boundSlot && p.slot != place })
	add(func(p *pattern, place int32) bool { return p.kind == boundSlot && p.slot == place })
	return plan
}

// usesAny reports whether p reads or writes one of the marked slots.
func (p *pattern) usesAny(slots []bool) bool {
	for ; p.kind >= structure; p = &p.args[len(p.args)-1] {
		for i := range len(p.args) - 1 {
			if p.args[i].usesAny(slots) {
				return true
			}
		}
	}
	return (p.kind == freshSlot || p.kind == boundSlot) && int(p.slot) < len(slots) && slots[p.slot]
}

func (m *Machine) buildArguments(in *instruction, args, vars []term.Term) {
	for _, step := range in.plan.steps[:in.plan.built] {
		args[step.to] = m.build(&in.args[step.to], vars)
	}
}

func copyArguments(steps []argumentStep, args, vars []term.Term) {
	for _, step := range steps {
		args[step.to] = vars[step.from]
	}
}
