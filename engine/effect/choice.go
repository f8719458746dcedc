package effect

import "strconv"

// ReasoningLevels are the efforts that a model can be asked for, least first.
var ReasoningLevels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Choice holds the model settings that a skill has chosen for a call. Those left empty are the run's.
type Choice struct {
	Name        string   `json:"name,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"maxTokens,omitempty"`
	Reasoning   string   `json:"reasoning,omitempty"`
}

func (c Choice) fingerprintParts() []string {
	if c == (Choice{}) {
		return nil
	}
	var temperature string
	if c.Temperature != nil {
		temperature = strconv.FormatFloat(*c.Temperature, 'g', -1, 64)
	}
	return []string{c.Name, temperature, strconv.Itoa(c.MaxTokens), c.Reasoning}
}
