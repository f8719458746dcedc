package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

func load(t *testing.T, file string, env ...string) (Settings, error) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("DCCTL_HOME", home)
	t.Setenv("DCCTL_MODEL", "")
	t.Setenv("DCCTL_DUMP_DIR", "")
	for _, p := range provider.Catalogue {
		for _, name := range append([]string{p.AddressVariable}, p.KeyVariables...) {
			t.Setenv(name, "")
		}
	}
	for i := 0; i < len(env); i += 2 {
		t.Setenv(env[i], env[i+1])
	}
	if err := os.WriteFile(filepath.Join(home, FileName), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load()
}

func TestTheEnvironmentBeatsTheFile(t *testing.T) {
	s, err := load(t, "\ufeffmodel: small\r\nbase_url: http://localhost:1/v1/\r\n", "DCCTL_MODEL", "large\r")
	if err != nil || s.Model != "large" || s.Accounts[provider.OpenAI].BaseURL != "http://localhost:1/v1" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestMarksAroundOneDocumentAreAccepted(t *testing.T) {
	for _, file := range []string{"---\nmodel: a\n", "model: a\n...\n", "model: a\n---\n", "model: a\n---\n# no more\n"} {
		if s, err := load(t, file); err != nil || s.Model != "a" {
			t.Errorf("%q: got %q, %v", file, s.Model, err)
		}
	}
}

func TestATildeIsTheUsersHome(t *testing.T) {
	user := t.TempDir()
	want := filepath.Join(user, "x")
	if err := os.WriteFile(want, []byte(encryption.NewKey()), 0o600); err != nil {
		t.Fatal(err)
	}
	check := func(s Settings, err error) Settings {
		t.Helper()
		if err != nil || s.Blobs != want || s.DumpDir != want || s.EncryptionKeysFile != want {
			t.Fatalf("got %q, %q, %q, %v", s.Blobs, s.DumpDir, s.EncryptionKeysFile, err)
		}
		return s
	}
	s := check(load(t, "blobs: ~/x\ndump_dir: ~/x\nencryption_keys_file: ~/x\ncompactors: [~/x]\nprofiles: [~/x]\ntools: {show: [~/x]}", "HOME", user))
	if s.Compactors[0] != want || s.Profiles[0] != want || s.Tools.Show[0] != want {
		t.Errorf("got %q, %q, %q", s.Compactors, s.Profiles, s.Tools.Show)
	}
	s = check(load(t, "", "DCCTL_HOME", "~/home", "DCCTL_BLOBS", "~/x", "DCCTL_DUMP_DIR", "~/x", encryption.FileVariable, "~/x"))
	if s.Home != filepath.Join(user, "home") {
		t.Errorf("the home is %s", s.Home)
	}
}

func TestLimitsAreReadByModel(t *testing.T) {
	s, err := load(t, "limits:\n  gpt-4o: &usual {requests_per_minute: 300, calls_at_once: 8}\n  llama3:8b: {<<: *usual, calls_at_once: 1}\n")
	if got := s.Limits["gpt-4o"].String() + "; " + s.Limits["llama3:8b"].String(); err != nil ||
		got != "300 requests a minute and 8 calls at once; 300 requests a minute and 1 call at once" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"modell: small": "line 1: field modell is not a setting",
		"model: a\n---\nencryption_keys_file: keys": "line 2: --- starts a second document",
		"model: a\nencryption_keys_file:":           "line 2: encryption_keys_file is empty",
		"encryption_keys_file: ''":                  "line 1: encryption_keys_file is empty",
		"model:small":                               "line 1: expected 'name: value'",
		"prices: {m: 3}":                            "line 1: expected 'name: value'",
		"prices: {m: {input: 2}}":                   "m has no built-in price, so its price needs both input and output",
		"prices: {m: {output: 0}}":                  "needs both input and output",
		"tools: 3":                                  "line 1: expected 'name: value'",
		"model: [a, b]":                             "line 1: expected text",
		"tools:\n  deny: bash:sudo":                 "line 2: expected a list",
		"worker_memory_mib: 4GB":                    "line 1: expected a whole number",
		"cached_runs: 100000":                       "from 0 to 65535",
		"retention_days: 30d":                       "line 1: expected a number",
		"blobs_shared: 2":                           "expected true or false",
		"tools:\n\tdeny: [bash]":                    "line 2 is indented with a tab",
		"model:\u00a0a\ntask_queue: b":              "line 1 has a no-break space",
		"```yaml\nmodel: a\n```":                    "line 1 is a Markdown fence",
		"secrets: {A: {env: A}}":                    "secrets: A: hosts must list",
		"secrets: {A: {value: sk-1}}":               "field value is not a setting",
		"secrets: {A: sk-1}":                        "line 1: expected 'name: value'",
		"key: sk-1":                                 "field key is not a setting",
		"base_url: localhost:11434":                 "OPENAI_BASE_URL must be an http or https address",
		"limits: {m: 300}":                          "line 1: a model's limits are written like MODEL: {requests_per_minute: 300",
		"limits: {m: {rpm: 300}}":                   "rpm is not a limit; set requests_per_minute, calls_at_once or both",
		"limits: {m: {requests_per_minute: 0.5}}":   `requests_per_minute must be a whole number from 1, not "0.5"`,
		"limits: {m: {calls_at_once: 0}}":           "leave it out for no limit",
		"limits: {m: }":                             "the limits of m are empty",
		"limits: {gpt-*: {calls_at_once: 1}}":       "the exact name of its model",
		"limits: {requests_per_minute: 300}":        "a model's limits are written like",
	} {
		if _, err := load(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}

func TestAnEmptyNetworkDoesNotMeanAll(t *testing.T) {
	for text, want := range map[string]string{"": "line 2: network is empty", `""`: `"" is not a host`} {
		home := t.TempDir()
		if err := os.WriteFile(filepath.Join(home, FileName), []byte("tools:\n  network: "+text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadFrom(home); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
