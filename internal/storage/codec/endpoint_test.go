package codec

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/payloads"
	"github.com/durableclause/durableclause/internal/testkit/oidctest"
)

const token, ui = "a-long-enough-token", "https://temporal.example.com"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type fixture struct {
	http.Handler
	codec payloads.Codec
	log   bytes.Buffer
}

func start(t *testing.T, auth Auth) *fixture {
	f := &fixture{codec: payloads.Codec{Keys: must(encryption.Parse(encryption.NewKey()))}}
	f.Handler = must(NewEndpoint(t.Context(), Options{
		Blobs: t.TempDir(), Namespace: "team", Keys: f.codec.Keys, Auth: auth, Origins: []string{"https://Temporal.example.com:443/namespaces"}, Log: slog.New(slog.NewTextHandler(&f.log, nil)),
	}))
	return f
}

func plain() []*commonpb.Payload {
	return must(converter.GetDefaultDataConverter().ToPayloads("secret")).GetPayloads()
}

// call returns the response, and the data of the payload in it, if it has one.
func (f *fixture) call(method, path string, sent []*commonpb.Payload, headers ...string) (*httptest.ResponseRecorder, string) {
	request := httptest.NewRequest(method, path, bytes.NewReader(must(protojson.Marshal(&commonpb.Payloads{Payloads: sent}))))
	response := httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	f.ServeHTTP(response, request)
	var answer commonpb.Payloads
	if protojson.Unmarshal(response.Body.Bytes(), &answer) != nil || len(answer.GetPayloads()) == 0 {
		return response, ""
	}
	return response, string(answer.GetPayloads()[0].GetData())
}

func (f *fixture) wantDecoding(t *testing.T, what string, status int, headers ...string) {
	t.Helper()
	response, data := f.call(http.MethodPost, "/decode", must(f.codec.Encode(plain())), headers...)
	if response.Code != status || (data == `"secret"`) != (status == http.StatusOK) {
		t.Errorf("%s: got %d %s, want %d", what, response.Code, response.Body, status)
	}
}

func TestOnlyTheRightTokensAreLetIn(t *testing.T) {
	i := oidctest.Start(t)
	f := start(t, Auth{Token: token, Issuer: i.URL, Audience: oidctest.ClientID, Users: []string{"@example.com", "robot", "bo@partner.example"}})
	i.IsAway.Store(true)
	f.wantDecoding(t, "while the issuer is away", http.StatusServiceUnavailable, "Authorization", "Bearer "+i.Sign(nil, nil))
	i.IsAway.Store(false)
	type claims = oidctest.Claims
	for what, c := range map[string]struct {
		token  string
		status int
	}{
		"the fixed token":       {token, 200},
		"none":                  {"", 401},
		"a wrong one":           {token + "x", 401},
		"of the domain":         {i.Sign(nil, nil), 200},
		"for several audiences": {i.Sign(nil, claims{"aud": []string{"other", oidctest.ClientID}}), 200},
		"a listed subject":      {i.Sign(nil, claims{"sub": "robot", "email": ""}), 200},
		"a listed address":      {i.Sign(nil, claims{"email": "bo@partner.example", "email_verified": "true"}), 200},
		"of Temporal Cloud":     {i.Sign(nil, claims{"email_verified": nil, "https://saas-api.tmprl.cloud/user/email": "cy@example.com"}), 200},
		"of a similar domain":   {i.Sign(nil, claims{"email": "eve@notexample.com"}), 403},
		"an unverified address": {i.Sign(nil, claims{"email_verified": false}), 403},
		"expired":               {i.Sign(nil, claims{"exp": 1000}), 401},
		"for another audience":  {i.Sign(nil, claims{"aud": "other"}), 401},
		"of another issuer":     {i.Sign(nil, claims{"iss": i.URL + "/other"}), 401},
		"signed by another key": {i.Sign(oidctest.NewKey(), nil), 401},
	} {
		f.wantDecoding(t, what, c.status, "Authorization", "Bearer "+c.token)
		if c.token != "" && strings.Contains(f.log.String(), c.token) {
			t.Errorf("%s: the log has the token", what)
		}
	}
	start(t, Auth{Issuer: i.URL, Audience: oidctest.ClientID}).wantDecoding(t, "an empty token, where none is set", 401, "Authorization", "Bearer  ")
	if response, _ := f.call(http.MethodGet, "/healthz", nil); response.Code != http.StatusOK {
		t.Errorf("/healthz gave %d", response.Code)
	}
}

func TestOnlyTheGivenOriginsMayCall(t *testing.T) {
	f := start(t, Auth{Token: token})
	f.wantDecoding(t, "the UI", 200, "Authorization", "Bearer "+token, "Origin", ui)
	f.wantDecoding(t, "another site", 403, "Authorization", "Bearer "+token, "Origin", ui+".example.net")
	for origin, want := range map[string]string{ui: ui, "null": ""} {
		if response, _ := f.call(http.MethodOptions, "/decode", nil, "Origin", origin); response.Header().Get("Access-Control-Allow-Origin") != want {
			t.Errorf("the preflight of %s gave %v", origin, response.Header())
		}
	}
}

func TestOnlyItsOwnNamespaceIsTranslated(t *testing.T) {
	f := start(t, Auth{Token: token})
	for namespace, isOurs := range map[string]bool{"team": true, "": true, "other": false} {
		headers := []string{"Authorization", "Bearer " + token, "X-Namespace", namespace}
		_, encoded := f.call(http.MethodPost, "/encode", plain(), headers...)
		_, decoded := f.call(http.MethodPost, "/decode", must(f.codec.Encode(plain())), headers...)
		if _, err := encryption.Open(f.codec.Keys, encryption.Payload, []byte(encoded)); (err == nil) != isOurs || (decoded == `"secret"`) != isOurs {
			t.Errorf("for %q, it encoded %q and decoded %q", namespace, encoded, decoded)
		}
	}
	foreign := start(t, Auth{Token: token}).codec
	response, _ := f.call(http.MethodPost, "/decode", must(foreign.Encode(plain())), "Authorization", "Bearer "+token)
	if !strings.Contains(response.Body.String(), "encrypted with "+foreign.Keys.String()) {
		t.Errorf("for a key that it lacks: %s", response.Body)
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"every run to anyone":        {},
		"at least 16":                {Auth: Auth{Token: "short"}},
		"needs DCCTL_CODEC_AUDIENCE": {Auth: Auth{Issuer: "https://id.example.com"}},
		"need DCCTL_CODEC_ISSUER":    {Auth: Auth{Token: token, Users: []string{"ada"}}},
		"an https address":           {Auth: Auth{Issuer: "http://id.example.com", Audience: "a"}},
		"name yours":                 {Auth: Auth{Issuer: "https://login.tmprl.cloud/", Audience: "a"}},
		"the address of one UI":      {Auth: Auth{Token: token}, Origins: []string{"*"}},
	} {
		if _, err := NewEndpoint(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
