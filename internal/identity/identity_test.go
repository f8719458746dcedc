package identity

import (
	"encoding/json"
	"net/url"
	"testing"
)

func TestOnlyAVerifiedAddressNamesAPerson(t *testing.T) {
	users := []string{"@Example.com", "robot", "Bo@partner.example", ""}
	for token, isAmong := range map[string]bool{
		`{"sub": "u1", "email": "Ada@example.COM", "email_verified": true}`:      true,
		`{"sub": "u1", "email": "bo@partner.example", "email_verified": "true"}`: true,
		`{"sub": "robot"}`:                          true,
		`{"sub": "Robot"}`:                          false,
		`{"sub": "u1", "email": "ada@example.com"}`: false,
		`{"sub": "u1", "email": "ada@example.com", "email_verified": "false"}`: false,
		`{"sub": "u1", "email": "eve@notexample.com", "email_verified": true}`: false,
		`{"sub": "eve@example.com"}`: false,
	} {
		var claims Claims
		if err := json.Unmarshal([]byte(token), &claims); err != nil || claims.Person().IsAmong(users) != isAmong {
			t.Errorf("%s: got %+v, %v", token, claims.Person(), err)
		}
	}
}

func TestPlainHTTPIsSecureOnlyOnLoopback(t *testing.T) {
	for text, want := range map[string]bool{
		"https://id.example.com": true, "http://localhost:1": true, "http://[::1]:1": true,
		"http://id.example.com": false, "http://localhost.example.com": false, "https:id": false, "ftp://localhost": false,
	} {
		if address, err := url.Parse(text); err != nil || IsSecure(address) != want {
			t.Errorf("%s: want %v, and got the error %v", text, want, err)
		}
	}
}
