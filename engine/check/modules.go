package check

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/machine"
)

// explainHidden is for a call to a predicate that another module has.
func (c *checker) explainHidden(key machine.Key) (message, fix string, ok bool) {
	found, isExported, ok := c.unit.Namesake(key)
	if !ok {
		return "", "", false
	}
	plain := key.In(machine.User)
	if isExported {
		return fmt.Sprintf("unknown predicate %s: the module %s exports it, but it is not imported here", key, found.Module),
			fmt.Sprintf("import %s with use_module, or call it as %s:%s", plain, found.Module, found.Name), true
	}
	return fmt.Sprintf("unknown predicate %s: the module %s has it, but does not export it", key, found.Module),
		fmt.Sprintf("export %s from %s; or, if it is passed to another module as a goal, declare that argument with meta_predicate", plain, found.Module), true
}
