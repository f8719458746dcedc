package localstack

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/tool"
)

// This test is not in test/e2e, whose packages do not link the Temporal server.
func TestAStackInsideAGoProgramIsUsedAndLeftAlone(t *testing.T) {
	w := e2e.NewWorld(t)
	inside, err := Start(w.Context(), Options{Home: w.Home, Tools: []tool.Tool{e2e.WeatherTool}})
	w.Must(err)
	defer inside.Stop()
	w.Dcctl("submit", w.Skill(e2e.AsksForWeather), "--allow", "weather").Prints("rain in Bergen")
	w.Dcctl("down").Exits(1, "inside another program")
	w.Dcctl("up", "--restart").Exits(1, "inside another program")
}
