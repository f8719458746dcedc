package rerun

import (
	"sync"

	"github.com/durableclause/durableclause/engine"
)

// Loader is engine.Load, or does the same.
type Loader func(engine.Skill) (*engine.Program, error)

// LoadOnce returns a Loader that keeps its programs, for the many rows of a batch. Several goroutines may call it.
func LoadOnce() Loader {
	var (
		mutex  sync.Mutex
		loaded []*engine.Program
	)
	return func(skill engine.Skill) (*engine.Program, error) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, program := range loaded {
			if program.Skill().Equal(skill) {
				return program, nil
			}
		}
		program, err := engine.Load(skill)
		if err == nil {
			loaded = append(loaded, program)
		}
		return program, err
	}
}
