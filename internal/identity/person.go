package identity

import (
	"slices"
	"strings"
)

// Person is whom an issuer vouches for.
type Person struct {
	Subject string `json:"subject"`
	// Address is an email address in lower case. It is empty unless the issuer has verified it.
	Address string `json:"address,omitempty"`
}

// IsAmong reports whether a list of subjects, email addresses and @domains names the person.
func (p Person) IsAmong(users []string) bool {
	return slices.ContainsFunc(users, func(user string) bool {
		if strings.HasPrefix(user, "@") {
			return strings.HasSuffix(p.Address, strings.ToLower(user))
		}
		return user != "" && (user == p.Subject || strings.ToLower(user) == p.Address)
	})
}

func (p Person) String() string { return strings.TrimSpace(p.Subject + " " + p.Address) }

// Claims are those of a token that name its holder.
type Claims struct {
	Subject       string    `json:"sub"`
	Email         string    `json:"email"`
	EmailVerified looseBool `json:"email_verified"`
	CloudEmail    string    `json:"https://saas-api.tmprl.cloud/user/email"`
}

// Person leaves out an address that is not verified, since its holder may have typed anyone's.
func (c Claims) Person() Person {
	address := c.CloudEmail
	if c.EmailVerified {
		address = c.Email
	}
	return Person{Subject: c.Subject, Address: strings.ToLower(address)}
}

// looseBool is a claim that some issuers write as a string.
type looseBool bool

func (b *looseBool) UnmarshalJSON(data []byte) error {
	*b = strings.Trim(string(data), `"`) == "true"
	return nil
}
