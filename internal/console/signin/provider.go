package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/identity"
)

// longestName is also the most that OpenID Connect allows a subject. It keeps a session within a cookie.
const longestName = 255

// account is what a session keeps of a person. It is enough to judge them again when the settings have changed.
type account struct {
	identity.Person
	// ChosenName is the value of the settings' NameClaim.
	ChosenName string `json:"name,omitempty"`
	// Group is one of the settings' Groups that the person is in.
	Group string `json:"group,omitempty"`
}

func (a account) name() string { return cmp.Or(a.ChosenName, a.Address, a.Subject) }

// provider is the console's side of the authorization-code flow.
type provider struct {
	settings Settings
	issuer   identity.Issuer
}

func (p *provider) client(found *oidc.Provider) *oauth2.Config {
	client := &oauth2.Config{
		ClientID:     p.settings.ClientID,
		ClientSecret: string(p.settings.ClientSecret),
		Endpoint:     found.Endpoint(),
		RedirectURL:  p.settings.URL + callbackPath,
		Scopes:       []string{oidc.ScopeOpenID, "email", "profile"},
	}
	if client.ClientSecret == "" {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	// Some providers give groups only under this scope, and others refuse a scope that they do not know.
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if len(p.settings.Groups) > 0 && found.Claims(&offered) == nil && slices.Contains(offered.Scopes, "groups") {
		client.Scopes = append(client.Scopes, "groups")
	}
	return client
}

// signInLink returns the provider's page for an attempt.
func (p *provider) signInLink(ctx context.Context, state string, a attempt, more ...oauth2.AuthCodeOption) (string, error) {
	found, err := p.issuer.Discover(ctx)
	if err != nil {
		return "", err
	}
	return p.client(found).AuthCodeURL(state, append(more, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier))...), nil
}

// redeem returns whose code the provider has sent back.
func (p *provider) redeem(ctx context.Context, code string, a attempt) (account, error) {
	found, err := p.issuer.Discover(ctx)
	if err != nil {
		return account{}, err
	}
	ctx = identity.WithClient(ctx)
	tokens, err := p.client(found).Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return account{}, p.withoutSecret(err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, signed)
	if err != nil {
		return account{}, err
	}
	if token.Nonce != a.Nonce {
		return account{}, errors.New("the ID token is that of another sign-in")
	}
	who, err := p.readAccount(token.Claims)
	if err != nil || p.isComplete(who) || found.UserInfoEndpoint() == "" {
		return who, err
	}
	// Some providers keep their ID tokens small, and tell the rest only when they are asked.
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return account{}, fmt.Errorf("asking for the user's details: %w", err)
	}
	more, err := p.readAccount(info.Claims)
	if err != nil {
		return account{}, err
	}
	if more.Subject != who.Subject {
		return account{}, errors.New("the user's details are those of another subject")
	}
	who.Address = cmp.Or(who.Address, more.Address)
	who.ChosenName = cmp.Or(who.ChosenName, more.ChosenName)
	who.Group = cmp.Or(who.Group, more.Group)
	return who, nil
}

// isComplete reports whether an account is admitted, and has the kind of name that the settings ask for.
func (p *provider) isComplete(who account) bool {
	name := who.Address
	if p.settings.NameClaim != "" {
		name = who.ChosenName
	}
	return name != "" && p.settings.admits(who)
}

func (p *provider) readAccount(decode func(into any) error) (account, error) {
	var standard identity.Claims
	var all map[string]json.RawMessage
	if err := cmp.Or(decode(&standard), decode(&all)); err != nil {
		return account{}, err
	}
	who := account{Person: standard.Person()}
	if names := texts(all[p.settings.NameClaim]); p.settings.NameClaim != "" && len(names) == 1 {
		who.ChosenName = strings.TrimSpace(names[0])
	}
	for _, group := range texts(all[p.settings.GroupsClaim]) {
		if slices.Contains(p.settings.Groups, group) {
			who.Group = group
			break
		}
	}
	if who.Subject == "" {
		return account{}, errors.New("the provider names no subject")
	}
	if max(len(who.Subject), len(who.Address), len(who.ChosenName)) > longestName {
		return account{}, fmt.Errorf("the provider gives a subject, address or name of over %d bytes", longestName)
	}
	return who, nil
}

// texts reads a claim that is a list of texts, or one text. Anything else has none.
func texts(claim json.RawMessage) []string {
	var list []string
	if json.Unmarshal(claim, &list) == nil {
		return list
	}
	var one string
	if json.Unmarshal(claim, &one) == nil {
		return []string{one}
	}
	return nil
}

// withoutSecret drops the body of a refusal, which may repeat the request in any encoding.
func (p *provider) withoutSecret(err error) error {
	refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err)
	if !isRefusal {
		return err
	}
	reason := strings.TrimSpace(refusal.ErrorCode + " " + refusal.ErrorDescription)
	if secret := p.settings.ClientSecret; secret != "" {
		reason = strings.NewReplacer(string(secret), "[secret]", url.QueryEscape(string(secret)), "[secret]").Replace(reason)
	}
	return fmt.Errorf("the provider answered %s to the code: %s", refusal.Response.Status, clip.Text(reason, longestReason))
}
