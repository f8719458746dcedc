package provider

import (
	"errors"
	"net/url"
	"strings"
)

// Account is a worker's settings for one provider. A server of one's own may need no key.
type Account struct {
	Key string
	// BaseURL is empty for the provider's default address.
	BaseURL string
}

// Access is how a worker reaches its providers. It comes from the worker's own settings, never from a run,
// and each key goes only to the address of its own account.
type Access struct {
	Accounts map[Name]Account
	// DumpDir, unless empty, gets a copy of each request and response, without keys.
	DumpDir string
}

// ErrNoAccess is the error for an Access without any provider.
var ErrNoAccess = errors.New("there is no key for a model: set OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or another provider's " +
	"(or, for a server that needs none, OPENAI_BASE_URL)")

// Reach returns which providers can be called.
func (a Access) Reach() Reach {
	reach := Reach{OwnServer: a.Accounts[OpenAI].BaseURL != ""}
	for _, p := range Catalogue {
		account := a.Accounts[p.Name]
		usable := account.BaseURL != "" || account.Key != "" && p.DefaultAddress != ""
		if usable && (p.Name != Azure || account.Key != "") {
			reach.Providers = append(reach.Providers, p.Name)
		}
	}
	return reach
}

// Redact removes the keys from a text, such as a provider's message, which goes on into histories and events.
func (a Access) Redact(text string) string {
	const shortestSecret = 8
	for _, account := range a.Accounts {
		secrets := []string{account.Key}
		if address, err := url.Parse(account.BaseURL); err == nil {
			password, _ := address.User.Password()
			secrets = append(secrets, address.User.Username(), password)
		}
		for _, secret := range secrets {
			if len(secret) >= shortestSecret {
				text = strings.ReplaceAll(text, secret, "[key]")
			}
		}
	}
	return text
}

// route is where one model's calls go.
type route struct {
	provider     Provider
	model        string
	key, address string
	// dialect is whose API the address speaks, or empty for a server that is only known to be compatible.
	dialect Name
}

func (r route) String() string { return Model{Provider: r.provider.Name, ID: r.model}.String() }

func (a Access) route(name string) (route, error) {
	model, err := a.Reach().Find(name)
	if err != nil {
		return route{}, err
	}
	account := a.Accounts[model.Provider]
	to := route{model: model.ID, key: account.Key, dialect: model.Provider}
	to.provider, _ = Named(model.Provider)
	to.address, err = to.provider.Address(account.BaseURL)
	if model.Provider == OpenAI {
		to.dialect = dialectAt(to.address)
	}
	return to, err
}

// dialectAt recognises a provider that OPENAI_BASE_URL points at.
func dialectAt(address string) Name {
	host := hostOf(address)
	if strings.HasSuffix(host, ".azure.com") {
		return Azure
	}
	for _, p := range Catalogue {
		if p.DefaultAddress != "" && hostOf(p.DefaultAddress) == host {
			return p.Name
		}
	}
	return ""
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}
