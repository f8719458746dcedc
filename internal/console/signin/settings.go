package signin

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/durableclause/durableclause/internal/identity"
)

const (
	// everyone among the users leaves it to the issuer who is admitted.
	everyone = "*"

	shortestSecret      = 32
	defaultSessionHours = 8
	longestSessionHours = 30 * 24
)

// Secret is a text that no log or message shows.
type Secret string

// Format hides it from package fmt.
func (Secret) Format(state fmt.State, _ rune) { fmt.Fprint(state, "[secret]") }

// MarshalText hides it from structured logs.
func (Secret) MarshalText() ([]byte, error) { return []byte("[secret]"), nil }

// Settings say how people sign in, and who is admitted.
type Settings struct {
	// URL is where people open the console, with no slash at the end.
	URL      string
	Issuer   string
	ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret Secret
	// SessionSecret signs the cookies. All replicas have the same.
	SessionSecret Secret
	SessionLength time.Duration
	// Users are subjects, email addresses, @domains and *. A person is admitted by one of those, or by one of Groups.
	Users, Groups []string
	GroupsClaim   string
	// NameClaim, unless it is empty, holds the name that is recorded.
	NameClaim string
}

// LoadSettings reads the environment. It refuses settings that leave the console open, or that do not say who is admitted.
func LoadSettings(consoleURL string) (Settings, error) {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	hours, err := strconv.Atoi(cmp.Or(variable("DCCTL_CONSOLE_SESSION_HOURS"), strconv.Itoa(defaultSessionHours)))
	if err != nil || hours < 1 || hours > longestSessionHours {
		return Settings{}, fmt.Errorf("DCCTL_CONSOLE_SESSION_HOURS must be a whole number from 1 to %d", longestSessionHours)
	}
	s := Settings{
		URL:           consoleURL,
		Issuer:        variable("DCCTL_CONSOLE_ISSUER"),
		ClientID:      variable("DCCTL_CONSOLE_CLIENT_ID"),
		ClientSecret:  Secret(variable("DCCTL_CONSOLE_CLIENT_SECRET")),
		SessionSecret: Secret(variable("DCCTL_CONSOLE_SESSION_SECRET")),
		SessionLength: time.Duration(hours) * time.Hour,
		Users:         strings.Fields(strings.ReplaceAll(variable("DCCTL_CONSOLE_USERS"), ",", " ")),
		GroupsClaim:   cmp.Or(variable("DCCTL_CONSOLE_GROUPS_CLAIM"), "groups"),
		NameClaim:     variable("DCCTL_CONSOLE_NAME_CLAIM"),
	}
	// A group's name may have spaces.
	for group := range strings.SplitSeq(variable("DCCTL_CONSOLE_GROUPS"), ",") {
		if name := strings.TrimSpace(group); name != "" {
			s.Groups = append(s.Groups, name)
		}
	}
	return s, s.check()
}

func (s Settings) check() error {
	console, consoleErr := url.Parse(s.URL)
	issuer, issuerErr := url.Parse(s.Issuer)
	switch {
	case s.URL == "":
		return errors.New("the console needs DCCTL_CONSOLE_URL, the address at which people open it")
	case consoleErr != nil || !identity.IsSecure(console):
		return errors.New("DCCTL_CONSOLE_URL must be an https address, or the network could read people's sessions")
	case s.Issuer == "" || s.ClientID == "":
		return fmt.Errorf("the console would let anyone approve commands; register %s with an OpenID provider, "+
			"and set DCCTL_CONSOLE_ISSUER, DCCTL_CONSOLE_CLIENT_ID and DCCTL_CONSOLE_CLIENT_SECRET", s.URL+callbackPath)
	case issuerErr != nil || !identity.IsSecure(issuer):
		return errors.New("DCCTL_CONSOLE_ISSUER must be an https address")
	case len(s.Users) == 0 && len(s.Groups) == 0:
		return errors.New("say whom the console admits, in DCCTL_CONSOLE_USERS or DCCTL_CONSOLE_GROUPS; the user * is everyone whom the issuer signs in")
	case slices.Contains(s.Users, everyone) && strings.EqualFold(issuer.Hostname(), "accounts.google.com"):
		return errors.New("anyone can have an account with this issuer; in place of *, name your people or @domain in DCCTL_CONSOLE_USERS")
	case slices.ContainsFunc(s.Users, func(user string) bool { return user != everyone && strings.Contains(user, everyone) }):
		return errors.New("DCCTL_CONSOLE_USERS takes no patterns; write a whole domain like @example.com")
	case len(s.SessionSecret) < shortestSecret:
		return fmt.Errorf("DCCTL_CONSOLE_SESSION_SECRET must have at least %d characters, the same for all replicas; 'dcctl keys new' prints something fit", shortestSecret)
	case s.NameClaim == "email":
		return errors.New("DCCTL_CONSOLE_NAME_CLAIM cannot be email, which may not be verified; without the variable, the name is the verified address")
	}
	return nil
}

func (s Settings) admits(who account) bool {
	return slices.Contains(s.Users, everyone) || who.IsAmong(s.Users) || slices.Contains(s.Groups, who.Group)
}
