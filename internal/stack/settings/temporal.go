package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.temporal.io/sdk/contrib/envconfig"
)

// variable returns one without the white space around it. A value from a file saved on Windows ends in a carriage return.
func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// setVariables keeps envconfig from taking an empty variable for a setting.
type setVariables struct{}

func (setVariables) Environ() []string { return os.Environ() }

func (setVariables) LookupEnv(name string) (string, bool) {
	return variable(name), variable(name) != ""
}

// loadTemporal finds the address: in TEMPORAL_ADDRESS, a profile that the environment chooses, config.yaml, or the default profile.
func (s *Settings) loadTemporal() error {
	name := variable("TEMPORAL_PROFILE")
	file := variable("TEMPORAL_CONFIG_FILE")
	isChosen := name != "" || file != ""
	profile, source, err := readProfile(name, file)
	if err != nil {
		return err
	}
	switch address := variable("TEMPORAL_ADDRESS"); {
	case address != "":
		s.TemporalAddress = address
		s.TemporalSource = "TEMPORAL_ADDRESS"
	case profile.Address != "" && (isChosen || s.TemporalAddress == ""):
		s.TemporalAddress = profile.Address
		s.TemporalSource = source
		s.TemporalNamespace = cmp.Or(profile.Namespace, s.TemporalNamespace)
	case s.TemporalAddress != "":
		s.TemporalSource = filepath.Join(s.Home, FileName)
		// The default profile's credentials are for its own server.
		if profile.Address != "" && profile.Address != s.TemporalAddress {
			profile = envconfig.ClientConfigProfile{}
		}
	case name != "":
		return fmt.Errorf("%s has no address; give it one, or unset TEMPORAL_PROFILE to use the local stack", source)
	}
	if scheme, rest, _ := strings.Cut(s.TemporalAddress, "://"); scheme == "http" || scheme == "https" {
		return fmt.Errorf("the address of Temporal in %s must be HOST:PORT, such as %s; TEMPORAL_TLS=true turns TLS on", s.TemporalSource, strings.TrimSuffix(rest, "/"))
	}
	// envconfig would ignore any other word, and connect in the clear.
	if !slices.Contains([]string{"", "true", "false", "1", "0"}, strings.ToLower(variable("TEMPORAL_TLS"))) {
		return errors.New("TEMPORAL_TLS must be true or false")
	}
	if isChosen {
		s.TemporalNamespace = cmp.Or(profile.Namespace, s.TemporalNamespace)
	}
	s.TemporalNamespace = cmp.Or(variable("TEMPORAL_NAMESPACE"), s.TemporalNamespace, profile.Namespace)
	s.TemporalProfile = &profile
	return profile.ApplyEnvVars(setVariables{})
}

func readProfile(name, file string) (profile envconfig.ClientConfigProfile, source string, err error) {
	// envconfig takes a file that is missing for an empty one.
	if _, err := os.Stat(file); file != "" && err != nil {
		return profile, "", fmt.Errorf("TEMPORAL_CONFIG_FILE: %w", err)
	}
	file = cmp.Or(file, envconfig.DefaultConfigFilePath())
	config, err := envconfig.LoadClientConfig(envconfig.LoadClientConfigOptions{ConfigFilePath: file, EnvLookup: setVariables{}})
	if err != nil {
		return profile, "", fmt.Errorf("in Temporal's profiles, %s: %w", file, err)
	}
	if found := config.Profiles[cmp.Or(name, envconfig.DefaultConfigFileProfile)]; found != nil {
		profile = *found
	} else if name != "" {
		return profile, "", fmt.Errorf("TEMPORAL_PROFILE is %s, and %s has no such profile", name, file)
	}
	return profile, fmt.Sprintf("the profile %s of %s", cmp.Or(name, envconfig.DefaultConfigFileProfile), file), nil
}

// DescribeTemporal returns the address, and where it came from.
func (s Settings) DescribeTemporal() string {
	return s.TemporalAddress + " (from " + s.TemporalSource + ")"
}
