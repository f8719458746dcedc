package provider

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Name is a provider as the prefix of a model's name gives it.
type Name string

// The providers.
const (
	OpenAI     Name = "openai"
	Anthropic  Name = "anthropic"
	Google     Name = "google"
	OpenRouter Name = "openrouter"
	DeepSeek   Name = "deepseek"
	Azure      Name = "azure"
	Ollama     Name = "ollama"
	VLLM       Name = "vllm"
	LlamaCpp   Name = "llamacpp"
)

// Provider says where a provider's settings are found.
type Provider struct {
	Name Name
	// Of KeyVariables, the first that is set counts.
	KeyVariables    []string
	AddressVariable string
	// DefaultAddress is empty for a provider that is wherever its operator has put it.
	DefaultAddress string
	// path is where the API lies under an address that is given without it.
	path string
}

// Catalogue lists the providers.
var Catalogue = []Provider{
	{
		Name:            OpenAI,
		KeyVariables:    []string{"OPENAI_API_KEY"},
		AddressVariable: "OPENAI_BASE_URL",
		DefaultAddress:  "https://api.openai.com/v1",
	},
	{
		Name:            Anthropic,
		KeyVariables:    []string{"ANTHROPIC_API_KEY"},
		AddressVariable: "ANTHROPIC_BASE_URL",
		DefaultAddress:  "https://api.anthropic.com/v1",
		path:            "/v1",
	},
	{
		Name:            Google,
		KeyVariables:    []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
		AddressVariable: "GOOGLE_GEMINI_BASE_URL",
		DefaultAddress:  "https://generativelanguage.googleapis.com/v1beta/openai",
		path:            "/v1beta/openai",
	},
	{
		Name:            OpenRouter,
		KeyVariables:    []string{"OPENROUTER_API_KEY"},
		AddressVariable: "OPENROUTER_BASE_URL",
		DefaultAddress:  "https://openrouter.ai/api/v1",
	},
	{
		Name:            DeepSeek,
		KeyVariables:    []string{"DEEPSEEK_API_KEY"},
		AddressVariable: "DEEPSEEK_BASE_URL",
		DefaultAddress:  "https://api.deepseek.com",
	},
	{
		Name:            Azure,
		KeyVariables:    []string{"AZURE_OPENAI_API_KEY"},
		AddressVariable: "AZURE_OPENAI_ENDPOINT",
		path:            "/openai/v1",
	},
	{
		Name:            Ollama,
		KeyVariables:    []string{"OLLAMA_API_KEY"},
		AddressVariable: "OLLAMA_HOST",
		path:            "/v1",
	},
	{
		Name:            VLLM,
		KeyVariables:    []string{"VLLM_API_KEY"},
		AddressVariable: "VLLM_BASE_URL",
		path:            "/v1",
	},
	{
		Name:            LlamaCpp,
		KeyVariables:    []string{"LLAMACPP_API_KEY"},
		AddressVariable: "LLAMACPP_BASE_URL",
		path:            "/v1",
	},
}

// Named returns the provider that a prefix stands for.
func Named(prefix Name) (Provider, bool) {
	if prefix == "gemini" {
		prefix = Google
	}
	at := slices.IndexFunc(Catalogue, func(p Provider) bool { return p.Name == prefix })
	if at < 0 {
		return Provider{}, false
	}
	return Catalogue[at], true
}

// Needs names the variables that give a worker this provider.
func (p Provider) Needs() string {
	switch {
	case p.Name == Azure:
		return p.AddressVariable + " and " + p.KeyVariables[0]
	case p.DefaultAddress == "":
		return p.AddressVariable
	}
	return p.KeyVariables[0]
}

// Address returns the root of the API, given the value of AddressVariable. Its error never repeats that, which may hold a password.
func (p Provider) Address(given string) (string, error) {
	if given == "" {
		return p.DefaultAddress, nil
	}
	if p.Name == Ollama && !strings.Contains(given, "://") {
		given = ollamaAddress(given)
	}
	given = strings.TrimRight(given, "/")
	if parsed, err := url.Parse(given); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fmt.Errorf("%s must be an http or https address, such as http://localhost:8000%s", p.AddressVariable, cmp.Or(p.path, "/v1"))
	}
	if strings.ContainsAny(given, "?#") {
		return "", fmt.Errorf("%s cannot have a query; give a key in %s", p.AddressVariable, p.KeyVariables[0])
	}
	// The address may already hold the path, or its start.
	for cut := len(p.path); cut > 0; cut = strings.LastIndexByte(p.path[:cut], '/') {
		if root, found := strings.CutSuffix(given, p.path[:cut]); found && !strings.HasSuffix(root, "/") {
			return root + p.path, nil
		}
	}
	return given + p.path, nil
}

// ollamaAddress reads HOST, HOST:PORT or :PORT, which Ollama's server also reads as where to listen.
func ollamaAddress(given string) string {
	authority, path, _ := strings.Cut(given, "/")
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		host = strings.Trim(authority, "[]")
		port = "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port) + "/" + path
}
