package settings

import (
	"testing"

	"gopkg.in/yaml.v3"
)

func TestAPriceMayLeaveOutWhatTheTableHas(t *testing.T) {
	for _, prices := range []string{"{gpt-4o: {input: 2}}", "{m: {input: 2, output: 0}}", "{m: {input: 0, output: 0}}"} {
		var s Settings
		if err := yaml.Unmarshal([]byte(prices), &s.Prices); err != nil {
			t.Fatal(err)
		}
		if err := s.checkPrices(); err != nil {
			t.Errorf("%s: %v", prices, err)
		}
	}
}
