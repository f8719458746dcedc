package settings

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/activities/provider"
)

func TestEachProviderHasItsOwnVariables(t *testing.T) {
	s, err := load(t, "dump_dir: dump", "OPENAI_API_KEY", "one\r", "GOOGLE_API_KEY", "older", "GEMINI_API_KEY", "two",
		"AZURE_OPENAI_API_KEY", "three", "AZURE_OPENAI_ENDPOINT", "https://team.example/", "OLLAMA_HOST", "0.0.0.0")
	want := map[provider.Name]provider.Account{
		provider.OpenAI: {Key: "one"},
		provider.Google: {Key: "two"},
		provider.Azure:  {Key: "three", BaseURL: "https://team.example/openai/v1"},
		provider.Ollama: {BaseURL: "http://localhost:11434/v1"},
	}
	if got := s.Provider(); err != nil || !maps.Equal(got.Accounts, want) || got.DumpDir != filepath.Join(s.Home, "dump") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABadAddressIsNamedButNotRepeated(t *testing.T) {
	for _, address := range []string{"user:hunter2@host/v1", "https://host/v1?key=hunter2"} {
		_, err := load(t, "", "ANTHROPIC_BASE_URL", address)
		if err == nil || !strings.Contains(err.Error(), "ANTHROPIC_BASE_URL") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
