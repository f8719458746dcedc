package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/durableclause/durableclause/internal/hint"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

func natsAccess() live.Access {
	return live.Access{
		CredentialsFile: variable("NATS_CREDS"), SeedFile: variable("NATS_NKEY"),
		User: variable("NATS_USER"), Password: variable("NATS_PASSWORD"), Token: variable("NATS_TOKEN"),
		CAFile: variable("NATS_CA"), CertFile: variable("NATS_CERT"), KeyFile: variable("NATS_KEY"),
	}
}

// loadEncryptionKeys never takes a source that fails for "no encryption".
func (s *Settings) loadEncryptionKeys() (err error) {
	text := variable(encryption.KeysVariable)
	file := variable(encryption.FileVariable)
	switch {
	case text != "" && file != "":
		return fmt.Errorf("%s and %s are both set; use one", encryption.KeysVariable, encryption.FileVariable)
	case text != "":
		s.EncryptionKeysFile = ""
		s.EncryptionKeys, err = parseKeys(text)
		if err != nil {
			return fmt.Errorf("%s: %w", encryption.KeysVariable, err)
		}
	case file != "":
		return s.readKeys(encryption.FileVariable, "", file)
	case s.EncryptionKeysFile != "":
		return s.readKeys("encryption_keys_file", s.Home, s.EncryptionKeysFile)
	}
	return nil
}

func (s *Settings) readKeys(setting, folder, file string) error {
	s.EncryptionKeysFile = resolve(folder, file)
	data, err := os.ReadFile(s.EncryptionKeysFile)
	if _, notKeys := encryption.Parse(file); err != nil && notKeys == nil {
		return fmt.Errorf("%s holds a key, not the name of a file; put the key in %s", setting, encryption.KeysVariable)
	} else if err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	s.EncryptionKeys, err = parseKeys(string(data))
	if err != nil {
		return fmt.Errorf("%s: %s: %w", setting, s.EncryptionKeysFile, err)
	}
	return nil
}

// parseKeys names dcctl's command for a new key, since these are dcctl's settings whichever program reads them.
func parseKeys(text string) (encryption.Keyring, error) {
	keys, err := encryption.Parse(text)
	if hinted, ok := errors.AsType[*hint.Error](err); ok {
		return keys, errors.New(hinted.Naming("'dcctl keys new'"))
	}
	return keys, err
}

// SecretFiles are the absolute paths of the files that hold keys and credentials, which no command may see.
func (s Settings) SecretFiles() []string {
	files := []string{s.EncryptionKeysFile, s.NATS.CredentialsFile, s.NATS.SeedFile, s.NATS.KeyFile, variable("TEMPORAL_CONFIG_FILE")}
	if s.TemporalProfile != nil && s.TemporalProfile.TLS != nil {
		files = append(files, s.TemporalProfile.TLS.ClientKeyPath)
	}
	files = slices.DeleteFunc(files, func(file string) bool { return file == "" })
	for i, file := range files {
		files[i], _ = filepath.Abs(file) // It fails only without a working folder, where no relative file can be read either.
	}
	return files
}
