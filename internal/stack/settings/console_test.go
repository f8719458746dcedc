package settings

import (
	"strings"
	"testing"
)

func TestTheConsolesAddressIsReadAsABase(t *testing.T) {
	for given, want := range map[string]string{
		"":                                  "https://file.example.com",
		"HTTPS://Agents.Example.com/":       "https://agents.example.com",
		"http://127.0.0.1:8090/Team/v1.2//": "http://127.0.0.1:8090/Team/v1.2",
	} {
		s, err := load(t, "console_url: https://file.example.com", "DCCTL_CONSOLE_URL", given)
		if err != nil || s.ConsoleURL != want {
			t.Errorf("%q: got %q, %v", given, s.ConsoleURL, err)
		}
	}
}

func TestAnAddressThatCannotBeABaseIsRefused(t *testing.T) {
	for given, want := range map[string]string{
		"agents.example.com":              "an http or https address",
		"javascript:alert(1)":             "an http or https address",
		"https://":                        "an http or https address",
		"https://ada:hunter2@example.com": "without a user",
		"https://example.com/?":           "a query",
		"https://example.com/#inbox":      "a fragment",
		"https://example.com/a b":         "whose path",
		"https://example.com/{id}":        "whose path",
		"https://example.com//other.host": "whose path",
		"https://example.com/a/../b":      "whose path",
	} {
		for _, name := range []string{"console_url", "temporal_ui_url"} {
			_, err := load(t, name+": '"+given+"'")
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s %s: got %v, want %q", name, given, err, want)
			}
		}
	}
}

func TestTheNamespaceHasAPageInTheTemporalUI(t *testing.T) {
	for given, want := range map[string]string{
		"":                        "",
		"https://example.com/ui/": "https://example.com/ui/namespaces/agents",
		"https://example.com/namespaces/default/workflows": "https://example.com/namespaces/agents",
	} {
		s, err := load(t, "temporal_address: localhost:7233\ntemporal_namespace: agents", "DCCTL_TEMPORAL_UI_URL", given)
		if err != nil || s.NamespacePage() != want {
			t.Errorf("%q: got %q, %v", given, s.NamespacePage(), err)
		}
	}
}
