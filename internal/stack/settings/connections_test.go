package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

const profiles = `[profile.default]
address = "usual:7233"
namespace = "usual"
api_key = "usual-key"
[profile.prod]
address = "prod:7233"
namespace = "prod"
api_key = "prod-key"
[profile.bare]
namespace = "bare"
`

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// withProfiles gives the test a user whose default file has these profiles.
func withProfiles(t *testing.T, content string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TEMPORAL_") || strings.HasPrefix(name, "DCCTL_") || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	folder, _ := os.UserConfigDir()
	write(t, filepath.Join(folder, "temporalio", "temporal.toml"), content)
}

func TestWhereTheAddressComesFrom(t *testing.T) {
	const file = "temporal_address: file:7233\ntemporal_namespace: file\n"
	other := write(t, filepath.Join(t.TempDir(), "other.toml"), "\ufeff[profile.default]\r\naddress = \"other:7233\"\r\n")
	for name, c := range map[string]struct {
		file         string
		env          []string
		want, source string
	}{
		"the default profile":                   {"", []string{"TEMPORAL_ADDRESS", "", "TEMPORAL_API_KEY", ""}, "usual:7233 usual usual-key", "the profile default of"},
		"our file, without the profile's key":   {file, nil, "file:7233 file ", FileName},
		"a chosen profile":                      {file, []string{"TEMPORAL_PROFILE", "prod\r"}, "prod:7233 prod prod-key", "the profile prod of"},
		"a chosen file":                         {file, []string{"TEMPORAL_CONFIG_FILE", other}, "other:7233 file ", other},
		"a chosen profile that has no address":  {file, []string{"TEMPORAL_PROFILE", "bare"}, "file:7233 bare ", FileName},
		"the variables, over all that they set": {file, []string{"TEMPORAL_PROFILE", "prod", "TEMPORAL_ADDRESS", "env:1", "TEMPORAL_API_KEY", "k\r"}, "env:1 prod k", "TEMPORAL_ADDRESS"},
	} {
		t.Run(name, func(t *testing.T) {
			withProfiles(t, profiles)
			s, err := load(t, c.file, c.env...)
			if err != nil {
				t.Fatal(err)
			}
			if got := s.TemporalAddress + " " + s.TemporalNamespace + " " + s.TemporalProfile.APIKey; got != c.want || !strings.Contains(s.TemporalSource, c.source) {
				t.Errorf("got %q from %s; want %q from %s", got, s.TemporalSource, c.want, c.source)
			}
		})
	}
}

func TestMistakesInConnectionsAreNamed(t *testing.T) {
	key, dir := encryption.NewKey(), t.TempDir()
	for want, env := range map[string][]string{
		"has no such profile":                  {"TEMPORAL_PROFILE", "prd"},
		"has no address":                       {"TEMPORAL_PROFILE", "bare"},
		"TEMPORAL_CONFIG_FILE: stat":           {"TEMPORAL_CONFIG_FILE", filepath.Join(dir, "absent")},
		"broken.toml":                          {"TEMPORAL_CONFIG_FILE", write(t, filepath.Join(dir, "broken.toml"), "[profile")},
		"must be HOST:PORT, such as box:7233":  {"TEMPORAL_ADDRESS", "https://box:7233/"},
		"TEMPORAL_TLS must be true or false":   {"TEMPORAL_TLS", "yes"},
		"DCCTL_BLOBS_SHARED must be true":      {"DCCTL_BLOBS_SHARED", "nfs"},
		"DCCTL_BLOBS must be a folder or s3":   {"DCCTL_BLOBS", "gs://bucket"},
		"are both set":                         {encryption.KeysVariable, key, encryption.FileVariable, "keys"},
		"DCCTL_ENCRYPTION_KEYS: key 2":         {encryption.KeysVariable, key + ",short"},
		"holds a key, not the name of a file":  {encryption.FileVariable, key},
		"no such file":                         {encryption.FileVariable, filepath.Join(dir, "absent")},
		"empty: it holds no key; 'dcctl keys ": {encryption.FileVariable, write(t, filepath.Join(dir, "empty"), "\n")},
	} {
		t.Run(want, func(t *testing.T) {
			withProfiles(t, profiles)
			if _, err := load(t, "", env...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestTheFileMayNameTheKeysFromTheHome(t *testing.T) {
	withProfiles(t, "")
	home := t.TempDir()
	write(t, filepath.Join(home, FileName), "encryption_keys_file: keys\n")
	path := write(t, filepath.Join(home, "keys"), encryption.NewKey()+"\n")
	if s, err := LoadFrom(home); err != nil || !s.UsesLocalStack() || !s.EncryptionKeys.Encrypts() || s.SecretFiles()[0] != path {
		t.Errorf("got %v, %v", s.SecretFiles(), err)
	}
}
