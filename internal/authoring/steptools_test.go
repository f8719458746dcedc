package authoring

import (
	"testing"

	"github.com/durableclause/durableclause/api/hosttool"
)

func TestEveryBuiltInToolIsOfferedToAPlanOrLeftOutOnPurpose(t *testing.T) {
	leftOut := map[string]string{
		hosttool.PiBash:      "bash does the same",
		hosttool.VMExec:      "it is another name for bash",
		hosttool.ValidateDML: "a plan's steps write no DML",
	}
	for _, name := range hosttool.Names() {
		_, isWrapped := builtInWrappers[name]
		if _, isLeftOut := leftOut[name]; isWrapped == isLeftOut {
			t.Errorf("the tool %s needs either a row in builtInWrappers or a reason in leftOut", name)
		}
	}
}
