package jobs

import (
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/answer"
)

// AnswerShape is zero for a stored skill that this build cannot load. Its results still open, with the columns that their answers have.
func AnswerShape(skill engine.Skill) answer.Shape {
	program, err := engine.Load(skill)
	if err != nil {
		return answer.Shape{}
	}
	return program.AnswerShape()
}
