package stack

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

const secretFile = "secret"

// Secret is what a caller must show to the stack's servers. Only the data folder holds it.
type Secret string

// wellFormed secrets are too long to guess, and need no quoting in a URL or a shell.
var wellFormed = regexp.MustCompile(`^[A-Za-z0-9]{26,}$`)

// String keeps the secret out of anything that is formatted by accident.
func (Secret) String() string { return "(secret)" }

// Matches compares in constant time. Nothing matches an empty secret.
func (s Secret) Matches(shown string) bool {
	return s != "" && subtle.ConstantTimeCompare([]byte(s), []byte(shown)) == 1
}

// Bearer is the secret as the value of an Authorization header.
func (s Secret) Bearer() string { return "Bearer " + string(s) }

// MatchesBearer reports whether the value of an Authorization header shows the secret.
func (s Secret) MatchesBearer(header string) bool {
	shown, isBearer := strings.CutPrefix(header, "Bearer ")
	return isBearer && s.Matches(shown)
}

// For derives a secret for one purpose, which reveals neither this one nor those for other purposes.
func (s Secret) For(purpose string) Secret {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(purpose))
	return Secret(hex.EncodeToString(mac.Sum(nil)))
}

// readSecret returns an empty secret if the folder has none that is fit for use.
func (f Folder) readSecret() (Secret, error) {
	data, err := os.ReadFile(f.file(secretFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return Secret(wellFormed.FindString(strings.TrimSpace(string(data)))), nil
}

// Secret returns the folder's secret, making it the first time. It outlives the process, so that watchers can reconnect.
func (o *Ownership) Secret() (Secret, error) {
	path := o.folder.file(secretFile)
	secret, err := o.folder.readSecret()
	if err != nil {
		return "", err
	}
	if secret == "" {
		secret = Secret(rand.Text())
		if err := blob.WriteAtomically(path, []byte(secret+"\n")); err != nil {
			return "", err
		}
	}
	return secret, os.Chmod(path, 0o600)
}
