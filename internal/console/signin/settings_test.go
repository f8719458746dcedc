package signin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// load reads sound variables with changes, each of which is NAME=VALUE without DCCTL_CONSOLE_.
func load(t *testing.T, changes ...string) (Settings, error) {
	sound := []string{
		"URL=" + home, "ISSUER=https://id.example.com", "CLIENT_ID=console", "CLIENT_SECRET=hunter2", "USERS=@example.com",
		"SESSION_SECRET=" + strings.Repeat("hunter2", 5), "GROUPS=", "GROUPS_CLAIM=", "NAME_CLAIM=", "SESSION_HOURS=",
	}
	var address string
	for _, variable := range append(sound, changes...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv("DCCTL_CONSOLE_"+name, value)
		if name == "URL" {
			address = value
		}
	}
	return LoadSettings(address)
}

func TestListsAreReadBetweenCommas(t *testing.T) {
	s, err := load(t, "USERS= ada@example.com, @partner.example robot,", "GROUPS=Claims team, ,auditors\n", "SESSION_HOURS=2")
	if err != nil || len(s.Users) != 3 || !slices.Equal(s.Groups, []string{"Claims team", "auditors"}) || s.SessionLength != 2*time.Hour {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	for want, changes := range map[string][]string{
		"needs DCCTL_CONSOLE_URL":              {"URL="},
		"DCCTL_CONSOLE_URL must be an https":   {"URL=http://agents.example.com"},
		"register " + home + "/auth/callback":  {"ISSUER="},
		"would let anyone approve":             {"CLIENT_ID="},
		"ISSUER must be an https":              {"ISSUER=http://id.example.com"},
		"say whom the console admits":          {"USERS=,", "GROUPS= , "},
		"anyone can have an account":           {"ISSUER=https://accounts.google.com", "USERS=*"},
		"takes no patterns":                    {"USERS=*@example.com"},
		"SESSION_SECRET must have at least 32": {"SESSION_SECRET=hunter2"},
		"from 1 to 720":                        {"SESSION_HOURS=0"},
		"cannot be email":                      {"NAME_CLAIM=email"},
	} {
		if _, err := load(t, changes...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", changes, err, want)
		}
	}
}

func TestSettingsDoNotShowTheirSecrets(t *testing.T) {
	s := must(load(t))
	if shown := fmt.Sprintf("%v %#v %s", s, s, must(json.Marshal(s))); strings.Contains(shown, "hunter2") || s.ClientSecret != "hunter2" {
		t.Errorf("got %s", shown)
	}
}
