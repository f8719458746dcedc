package runflags

import (
	"testing"
	"time"

	"github.com/spf13/pflag"
)

func TestALimitOfZeroIsRefusedAndNoneLiftsIt(t *testing.T) {
	tokens, cost, length := int64(5), 5.0, 5*time.Second
	for valid, flag := range map[string]pflag.Value{"7": tokenLimit(&tokens), "0.5": costLimit(&cost), "1h0m0s": timeLimit(&length)} {
		for _, text := range []string{"0", "0.0", "0s", "-1", "NaN", "Inf", "", "many"} {
			if flag.Set(text) == nil {
				t.Errorf("the %s %q was accepted", flag.Type(), text)
			}
		}
		for text, want := range map[string]string{valid: valid, "none": ""} {
			if err := flag.Set(text); err != nil || flag.String() != want {
				t.Errorf("%q gave %q and %v", text, flag.String(), err)
			}
		}
	}
}
