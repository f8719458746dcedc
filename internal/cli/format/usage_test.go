package format

import (
	"testing"

	"github.com/durableclause/durableclause/api"
)

func TestOnlyAFreeCallLooksFree(t *testing.T) {
	for want, used := range map[string]api.Tally{
		"":                            {Calls: 1},
		"cost 1.25":                   {Tokens: 9, Cost: 1.25},
		"cost 0.000042":               {Tokens: 9, Cost: 0.000042},
		"cost 0.00017":                {Tokens: 9, Cost: 0.000171},
		"cost 0.016":                  {Tokens: 9, Cost: 0.016},
		"cost 0.50":                   {Tokens: 9, Cost: 0.5},
		"cost 0":                      {Tokens: 9, CostIs: api.Priced},
		"cost unknown":                {Tokens: 9},
		"cost unknown, at least 1.25": {Tokens: 9, Cost: 1.25, CostIs: api.PartlyPriced},
	} {
		if got := Cost("", used); got != want {
			t.Errorf("%+v: got %q, want %q", used, got, want)
		}
	}
}
