// Package settings gathers dcctl's settings from the environment and, below it, one YAML file.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.temporal.io/sdk/contrib/envconfig"
	"gopkg.in/yaml.v3"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/activities/tools"
	"github.com/durableclause/durableclause/activities/tools/secret"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// FileName is the settings file in the home folder.
const FileName = "config.yaml"

// Settings are all that is set outside a command's flags.
type Settings struct {
	// Home is an absolute path.
	Home string `yaml:"-"`
	// Accounts come only from the environment, so that no file holds a key.
	Accounts map[provider.Name]provider.Account `yaml:"-"`

	Model string `yaml:"model"`
	// BaseURL stands in for OPENAI_BASE_URL.
	BaseURL string `yaml:"base_url"`
	// DumpDir is an absolute path, or empty for no dump of model calls.
	DumpDir string `yaml:"dump_dir"`
	// TemporalAddress is empty for the local stack, which also has its own NATS.
	TemporalAddress   string `yaml:"temporal_address"`
	TemporalNamespace string `yaml:"temporal_namespace"`
	TaskQueue         string `yaml:"task_queue"`
	NATSURL           string `yaml:"nats_url"`
	// TemporalSource says where the address came from, and TemporalProfile has the rest of the connection, which no file of ours holds.
	TemporalSource  string                         `yaml:"-"`
	TemporalProfile *envconfig.ClientConfigProfile `yaml:"-"`
	NATS            live.Access                    `yaml:"-"`
	// Blobs is a folder or s3://bucket/prefix. The local stack has its own.
	Blobs string `yaml:"blobs"`
	// BlobsShared says that all machines see the same folder.
	BlobsShared bool `yaml:"blobs_shared"`
	// ConsoleURL and TemporalUIURL are where people open those, with no slash at the end. The local stack has its own.
	ConsoleURL    string `yaml:"console_url"`
	TemporalUIURL string `yaml:"temporal_ui_url"`
	// EncryptionKeysFile is empty unless EncryptionKeys came from a file.
	EncryptionKeysFile string             `yaml:"encryption_keys_file"`
	EncryptionKeys     encryption.Keyring `yaml:"-"`
	// WorkerMemoryMiB is zero for the default.
	WorkerMemoryMiB int64          `yaml:"worker_memory_mib"`
	Tools           tools.Settings `yaml:"tools"`
	// Secrets are as the file declares them. Tools has them with their values.
	Secrets secret.Set `yaml:"secrets"`
	// CachedRuns is nil for the default.
	CachedRuns *uint16 `yaml:"cached_runs"`
	// RetentionDays is how long after its end a run is deleted. Zero keeps runs.
	RetentionDays float64 `yaml:"retention_days"`
	// Compactors and Profiles are files that every new run is given.
	Compactors []string `yaml:"compactors"`
	Profiles   []string `yaml:"profiles"`
	// Prices are by the model's name, and Limits by that of a model, a host or a web tool.
	Prices map[string]api.Price `yaml:"prices"`
	Limits limits.ByName        `yaml:"limits"`
	// ExchangeRate is what a US dollar is in the currency of Prices and budgets, or zero if that is the dollar.
	ExchangeRate float64 `yaml:"exchange_rate"`
}

// Load reads the settings.
func Load() (Settings, error) {
	home, err := Home()
	if err != nil {
		return Settings{}, err
	}
	return LoadFrom(home)
}

// LoadFrom reads the settings of the home at an absolute path.
func LoadFrom(home string) (_ Settings, err error) {
	s := Settings{Home: home}
	if err := s.readFile(filepath.Join(home, FileName)); err != nil {
		return Settings{}, err
	}
	if s.Blobs != "" && !strings.Contains(s.Blobs, "://") {
		s.Blobs = resolve(home, s.Blobs)
	}
	for name, field := range map[string]*string{
		"DCCTL_MODEL":      &s.Model,
		"DCCTL_TASK_QUEUE": &s.TaskQueue,
		"DCCTL_BLOBS":      &s.Blobs,
		"DCCTL_SANDBOX":    &s.Tools.Sandbox,
		"SEARXNG_URL":      &s.Tools.SearXNG,
		"BRAVE_API_KEY":    &s.Tools.BraveKey,
		"NATS_URL":         &s.NATSURL,
	} {
		*field = cmp.Or(variable(name), *field)
	}
	if text := variable("DCCTL_BLOBS_SHARED"); text != "" {
		s.BlobsShared, err = strconv.ParseBool(text)
		if err != nil {
			return Settings{}, errors.New("DCCTL_BLOBS_SHARED must be true or false")
		}
	}
	s.Blobs = expandTilde(s.Blobs)
	s.NATS = natsAccess()
	if strings.Contains(s.Blobs, "://") && blob.IsFolder(s.Blobs) {
		return Settings{}, errors.New("DCCTL_BLOBS must be a folder or s3://bucket/prefix; AWS_ENDPOINT_URL names a compatible server")
	}
	if err := cmp.Or(s.loadTemporal(), s.loadEncryptionKeys(), s.loadLinks()); err != nil {
		return Settings{}, err
	}
	if text := strings.TrimSpace(os.Getenv("DCCTL_WORKER_MEMORY_MIB")); text != "" {
		s.WorkerMemoryMiB, err = strconv.ParseInt(text, 10, 32)
		if err != nil {
			return Settings{}, errors.New("DCCTL_WORKER_MEMORY_MIB must be a whole number of MiB")
		}
	}
	if text := variable("DCCTL_SCRATCH_MIB"); text != "" {
		s.Tools.ScratchMiB, err = strconv.ParseInt(text, 10, 32)
		if err != nil {
			return Settings{}, errors.New("DCCTL_SCRATCH_MIB must be a whole number of MiB")
		}
	}
	if !(s.RetentionDays >= 0 && s.RetentionDays <= 36500) {
		return Settings{}, errors.New("retention_days must be from 0, which keeps runs, to 36500")
	}
	if hosts := strings.Fields(strings.ReplaceAll(os.Getenv("DCCTL_ALLOW_PRIVATE"), ",", " ")); len(hosts) > 0 {
		s.Tools.AllowPrivate = hosts
	}
	if err := s.Tools.Check(); err != nil {
		return Settings{}, fmt.Errorf("in the settings for tools: %w", err)
	}
	if err := cmp.Or(s.Limits.Check(), s.Secrets.Check(), s.checkPrices()); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", filepath.Join(home, FileName), err)
	}
	s.Tools.Secrets = s.Secrets.WithValues()
	if err := s.loadProviders(); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func (s *Settings) readFile(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := Decode(path, data, s); err != nil {
		return err
	}
	// A template whose variable was not set must not turn encryption off, nor open the network.
	var written struct {
		KeysFile yaml.Node `yaml:"encryption_keys_file"`
		Tools    struct {
			Network yaml.Node `yaml:"network"`
		} `yaml:"tools"`
	}
	_ = yaml.Unmarshal(data, &written) // Decode has read it.
	if !written.KeysFile.IsZero() && s.EncryptionKeysFile == "" {
		return fmt.Errorf("%s: line %d: encryption_keys_file is empty; name a file, or remove the line", path, written.KeysFile.Line)
	}
	if network := written.Tools.Network; !network.IsZero() && s.Tools.Network == "" {
		return fmt.Errorf("%s: line %d: network is empty; write public, none or a list of hosts", path, network.Line)
	}
	for _, names := range [][]string{s.Compactors, s.Profiles} {
		for i, name := range names {
			names[i] = resolve(s.Home, name)
		}
	}
	for i, folder := range s.Tools.Show {
		s.Tools.Show[i] = expandTilde(folder)
	}
	return nil
}

// Budget returns one that has the settings' prices, and no limit.
func (s Settings) Budget() api.Budget {
	return api.Budget{Prices: s.Prices, ExchangeRate: s.ExchangeRate}
}

// UsesLocalStack reports whether runs live in the local stack.
func (s Settings) UsesLocalStack() bool { return s.TemporalAddress == "" }
