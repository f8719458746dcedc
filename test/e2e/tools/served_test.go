package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/worker"
)

func TestAToolThatAGoProgramServes(t *testing.T) {
	w := e2e.NewWorld(t)
	skill := w.Skill(e2e.AsksForWeather)
	w.Dcctl("check", skill).Exits(2, "unknown host tool weather")
	w.Configure("tools: {served: [weather]}")
	w.Dcctl("check", skill).Exits(0)
	w.Dcctl("submit", skill, "--allow", "waether").Exits(2, "matches no tool")

	id := w.Start(e2e.AsksForWeather, "--allow", "weather")
	e2e.Equal(w, "the tool is listed as waiting", strings.Contains(w.Dcctl("tools").Exits(0).Stdout, "waits for its program"), true)
	w.Crash()
	serving, err := worker.ServeTools(w.Context(), w.Client(), e2e.WeatherTool)
	w.Must(err)
	defer serving.Stop()
	w.Dcctl("result", id).Prints("rain in Bergen")
	e2e.Equal(w, "the tool is listed with its parameter", strings.Contains(w.Dcctl("tools").Exits(0).Stdout, "weather(city)"), true)
}

func TestAnMCPClientKeepsItsNumbersAndHearsOfAMissingProgram(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Configure("tools: {served: [weather]}")
	w.WriteFile("skills/echo.dml", `:- param(n, "A number", 1). agent_main :- answer("{n}").`)
	w.WriteFile("skills/sky.dml", e2e.AsksForWeather)
	a := startAgent(w, "skills")
	e2e.Equal(w, "the number", a.outcome("start_echo", `{"n":9007199254740993}`).Answer, "9007199254740993")
	run, waitingFor := a.call("start_sky", `{}`).Run, ""
	for waitingFor == "" {
		waitingFor = strings.Join(a.call("result", `{"wait_seconds":1,"run":"`+run+`"}`).WaitingFor, "|")
	}
	e2e.Equal(w, "what it waits for", waitingFor, "the program that serves the tool weather")
}

func TestSubmitSaysThatItWaitsForAProgram(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Configure("tools: {served: [weather]}")
	submit := w.Command("submit", w.Skill(e2e.AsksForWeather), "--allow", "weather")
	log, err := os.Create(filepath.Join(w.Dir, "progress"))
	w.Must(err)
	defer log.Close()
	submit.Stderr = log
	w.Must(submit.Start())
	w.Until("submit says what it waits for", func() bool {
		return strings.Contains(w.ReadFile("progress"), "Waiting for the program that serves the tool weather.")
	})
	serving, err := worker.ServeTools(w.Context(), w.Client(), e2e.WeatherTool)
	w.Must(err)
	defer serving.Stop()
	w.Must(submit.Wait())
}
