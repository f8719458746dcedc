package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// plainPath needs no escaping in a link, a cookie or a route.
var plainPath = regexp.MustCompile(`^(/[\w.~-]+)*$`)

// loadLinks reads the addresses that people open in a browser.
func (s *Settings) loadLinks() (err error) {
	s.ConsoleURL, err = baseAddress(cmp.Or(variable("DCCTL_CONSOLE_URL"), s.ConsoleURL))
	if err != nil {
		return fmt.Errorf("DCCTL_CONSOLE_URL (console_url) %w, such as https://agents.example.com", err)
	}
	s.TemporalUIURL, err = baseAddress(cmp.Or(variable("DCCTL_TEMPORAL_UI_URL"), s.TemporalUIURL))
	if err != nil {
		return fmt.Errorf("DCCTL_TEMPORAL_UI_URL (temporal_ui_url) %w, such as https://temporal.example.com", err)
	}
	return nil
}

// baseAddress returns an address to which a page's path can be added. Its error does not repeat the text, which may hold a password.
func baseAddress(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return "", errors.New("must be an http or https address")
	case address.User != nil || strings.ContainsAny(text, "?#"):
		return "", errors.New("must be an address without a user, a query or a fragment")
	case !plainPath.MatchString(address.EscapedPath()) || address.Path != "" && address.Path != path.Clean(address.Path):
		return "", errors.New("must be an address whose path has only letters, digits and - _ . ~ between its slashes")
	}
	address.Host = strings.ToLower(address.Host)
	return address.String(), nil
}

// NamespacePage returns the address of the namespace in the Temporal UI of one's own Temporal, or "" if that UI is not known.
func (s Settings) NamespacePage() string {
	if s.TemporalUIURL == "" {
		return ""
	}
	// People copy the address from a page of the UI.
	ui, _, _ := strings.Cut(s.TemporalUIURL+"/", "/namespaces/")
	return strings.TrimSuffix(ui, "/") + "/namespaces/" + url.PathEscape(cmp.Or(s.TemporalNamespace, "default"))
}
