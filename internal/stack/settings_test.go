package stack

import (
	"errors"
	"testing"

	"github.com/durableclause/durableclause/activities/tools"
	"github.com/durableclause/durableclause/activities/tools/secret"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

func TestAFolderServesOnlyATemporalOnThisMachine(t *testing.T) {
	isRefused := func(s settings.Settings) bool {
		_, err := RemoteOptions(s)
		_, refused := errors.AsType[UnsharedBlobsError](err)
		return refused
	}
	for address, isRemote := range map[string]bool{
		"localhost:7233": false, "LocalHost": false, "127.0.0.2:1": false, "[::1]:7233": false, ":7233": false, "dns:///localhost:7233": false, "unix:///run/temporal": false,
		"temporal:7233": true, "10.0.0.1:7233": true, "[fd00::1]:7233": true, "localhost.example.com:7233": true, "dns:///temporal.example.com": true,
	} {
		if got := isRefused(settings.Settings{TemporalAddress: address}); got != isRemote {
			t.Errorf("%s: refused is %v", address, got)
		}
		if isRefused(settings.Settings{TemporalAddress: address, BlobsShared: true}) || isRefused(settings.Settings{TemporalAddress: address, Blobs: "s3://bucket"}) {
			t.Errorf("%s is refused with a shared store", address)
		}
	}
}

func TestASecretIsComparedAsAProvidersKeyIs(t *testing.T) {
	with := func(value secret.Value, host string) settings.Settings {
		return settings.Settings{Tools: tools.Settings{Secrets: secret.Set{"KEY": {Env: "KEY", Hosts: []string{host}, Value: value}}}}
	}
	worker := fingerprint("salt", with("first-value", "a.test"))
	for name, test := range map[string]struct {
		shell             settings.Settings
		differs, moreKeys bool
	}{
		"the same":      {shell: with("first-value", "a.test")},
		"another value": {shell: with("other-value", "a.test"), differs: true},
		"another host":  {shell: with("first-value", "b.test"), differs: true},
		"no value":      {shell: with("", "a.test"), moreKeys: true},
		"not declared":  {differs: true},
	} {
		if got := worker.Against(test.shell); got.Tools != test.differs || got.MoreKeys != test.moreKeys {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTheConsolesAddressIsThatOfTheServersInUse(t *testing.T) {
	s := settings.Settings{TemporalAddress: "localhost:7233", ConsoleURL: "https://agents.example.com"}
	options, err := RemoteOptions(s)
	if err != nil || options.Console != "https://agents.example.com" {
		t.Errorf("with a Temporal of one's own: got %q, %v", options.Console, err)
	}
	local := Entry{Addresses: Addresses{UI: "http://127.0.0.1:8233"}}
	if got := local.ClientOptions(s).Console; got != "http://127.0.0.1:8233/console" {
		t.Errorf("with the local stack: got %q", got)
	}
}
