package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Home returns dcctl's home folder as an absolute path, whatever is wrong with the other settings.
func Home() (string, error) {
	if home := os.Getenv("DCCTL_HOME"); home != "" {
		return filepath.Abs(expandTilde(home))
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set DCCTL_HOME", err)
	}
	return filepath.Join(user, ".dcctl"), nil
}

// expandTilde does what a shell would have, for a path that came from a settings or environment file.
func expandTilde(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return filepath.Join(user, path[1:])
}

// resolve takes a relative path to start from folder.
func resolve(folder, path string) string {
	path = expandTilde(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
