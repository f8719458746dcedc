package settings

import (
	"cmp"

	"github.com/durableclause/durableclause/activities/provider"
)

// loadProviders reads each provider's variables.
func (s *Settings) loadProviders() error {
	s.Accounts = map[provider.Name]provider.Account{}
	for _, p := range provider.Catalogue {
		account := provider.Account{BaseURL: variable(p.AddressVariable)}
		if p.Name == provider.OpenAI {
			account.BaseURL = cmp.Or(account.BaseURL, s.BaseURL)
		}
		for _, name := range p.KeyVariables {
			account.Key = cmp.Or(account.Key, variable(name))
		}
		if account.BaseURL != "" {
			var err error
			account.BaseURL, err = p.Address(account.BaseURL)
			if err != nil {
				return err
			}
		}
		if account != (provider.Account{}) {
			s.Accounts[p.Name] = account
		}
	}
	// The local stack has another working folder than the shell that starts it.
	s.DumpDir = cmp.Or(variable("DCCTL_DUMP_DIR"), s.DumpDir)
	if s.DumpDir != "" {
		s.DumpDir = resolve(s.Home, s.DumpDir)
	}
	return nil
}

// Provider returns how a worker with these settings reaches its models.
func (s Settings) Provider() provider.Access {
	return provider.Access{Accounts: s.Accounts, DumpDir: s.DumpDir}
}
