package provider

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ErrNoModel is the error for settings without a model's name.
var ErrNoModel = errors.New("no model is named: set DCCTL_MODEL or pass --model")

// Model is a model under the name that its provider knows.
type Model struct {
	Provider Name
	ID       string
}

func (m Model) String() string { return string(m.Provider) + ":" + m.ID }

// Reach is as much of an Access as decides where a name leads. It holds no secret.
type Reach struct {
	Providers []Name `json:"providers,omitempty"`
	// OwnServer says that OPENAI_BASE_URL is set.
	OwnServer bool `json:"ownServer,omitempty"`
}

// IsEmpty reports whether no model at all can be called.
func (r Reach) IsEmpty() bool { return len(r.Providers) == 0 }

func (r Reach) has(name Name) bool { return slices.Contains(r.Providers, name) }

// Find returns the model that a name stands for, or an error that says what to set.
func (r Reach) Find(name string) (Model, error) {
	model := r.interpret(name)
	p, known := Named(model.Provider)
	switch {
	case name == "":
		return model, ErrNoModel
	case model.ID == "":
		return model, fmt.Errorf("%q names a provider but no model", name)
	case !known && r.IsEmpty():
		return model, ErrNoAccess
	case !known:
		return model, fmt.Errorf("the name %s does not tell its provider: write it like %s", name, Model{Provider: r.Providers[0], ID: name})
	case !r.has(p.Name):
		return model, fmt.Errorf("the model %s needs the provider %s: set %s", name, p.Name, p.Needs())
	}
	return model, nil
}

// maker recognises the names that a provider gives its own models.
type maker struct {
	provider Name
	names    *regexp.Regexp
}

var makers = []maker{
	{provider: OpenAI, names: regexp.MustCompile(`^(gpt-\d|chatgpt-|codex-|o\d|ft:)`)},
	{provider: Anthropic, names: regexp.MustCompile(`^claude-`)},
	{provider: Google, names: regexp.MustCompile(`^(models/)?(gemini|gemma)-[^:]*$`)},
	{provider: DeepSeek, names: regexp.MustCompile(`^deepseek-[^:/]*$`)},
}

// interpret leaves the provider empty where nothing points to one.
func (r Reach) interpret(name string) Model {
	if model, ok := cutProvider(name, ":"); ok {
		return model
	}
	// Such a server has names like anthropic/claude-sonnet-4.5 and google/gemma-3-4b-it of its own.
	if r.OwnServer {
		return Model{Provider: OpenAI, ID: name}
	}
	if model, ok := cutProvider(name, "/"); ok {
		switch {
		case model.Provider == OpenRouter && model.ID != "" && !strings.Contains(model.ID, "/"):
			// OpenRouter's own models, such as openrouter/auto, have the prefix in their names.
			return Model{Provider: OpenRouter, ID: name}
		case !r.has(model.Provider) && r.has(OpenRouter) && makesModels(model.Provider):
			return Model{Provider: OpenRouter, ID: name}
		}
		return model
	}
	switch madeBy := makerOf(name); {
	case madeBy == OpenAI && !r.has(OpenAI) && r.has(Azure):
		return Model{Provider: Azure, ID: name}
	case madeBy != "":
		return Model{Provider: madeBy, ID: name}
	case strings.Contains(name, "/") && r.has(OpenRouter):
		return Model{Provider: OpenRouter, ID: name}
	case strings.Contains(name, ":") && r.has(Ollama):
		return Model{Provider: Ollama, ID: name}
	case len(r.Providers) == 1:
		return Model{Provider: r.Providers[0], ID: name}
	}
	return Model{ID: name}
}

func cutProvider(name, separator string) (Model, bool) {
	prefix, id, found := strings.Cut(name, separator)
	p, known := Named(Name(prefix))
	return Model{Provider: p.Name, ID: id}, found && known
}

func makerOf(id string) Name {
	for _, m := range makers {
		if m.names.MatchString(id) {
			return m.provider
		}
	}
	return ""
}

func makesModels(name Name) bool {
	return slices.ContainsFunc(makers, func(m maker) bool { return m.provider == name })
}

// Among returns the one of these names that stands for the same model as name, or else name.
func (r Reach) Among(names []string, name string) string {
	if slices.Contains(names, name) {
		return name
	}
	model := r.interpret(name)
	for _, other := range names {
		if r.interpret(other) == model {
			return other
		}
	}
	return name
}
