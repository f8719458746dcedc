package durableclause

import (
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
)

func TestTheDefaultGasOfTheFirstReleaseIsTheSameInput(t *testing.T) {
	withGas := func(gas int64) Input { return identityOf(Input{Inputs: engine.Inputs{Gas: gas}}) }
	if !api.IsSameJSON(withGas(engine.DefaultGas), withGas(100_000_000)) || api.IsSameJSON(withGas(engine.DefaultGas), withGas(5)) {
		t.Error("only the two defaults must count as the same")
	}
}
