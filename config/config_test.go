package config

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheSettingsBecomeDefaults(t *testing.T) {
	home := t.TempDir()
	t.Setenv("DCCTL_HOME", home)
	t.Setenv("DCCTL_MODEL", "usual")
	// Load only reads the address.
	t.Setenv("TEMPORAL_ADDRESS", "localhost:7233")
	for name, text := range map[string]string{
		"config.yaml": "compactors: [trim.dml]\nprofiles: [brief.yaml]",
		"trim.dml":    `agent_main :- answer("Short").`,
		"brief.yaml":  "models: ['*']",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	if d := config.Client.Defaults; d.Model != "usual" || len(d.Compactors) != 1 || len(d.Profiles) != 1 {
		t.Errorf("the defaults are %+v", d)
	}

	if err := os.Remove(filepath.Join(home, "brief.yaml")); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing profile gave %v", err)
	}
}
