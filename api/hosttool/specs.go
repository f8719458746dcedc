// Package hosttool describes the tools that exec/2 can call, and the rules on them.
// It is pure, so that workflows and the checker can use it as well as activities.
package hosttool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/check"
)

// The built-in tools.
const (
	Bash          = "bash"
	PiBash        = "pi_bash"
	VMExec        = "vm_exec"
	WorkspaceList = "pi_workspace_list"
	WriteFile     = "write_file"
	ValidateDML   = "validate_dml"
	URLFetch      = "url_fetch"
	WebSearch     = "web_search"
	NewsSearch    = "news_search"
	AskUser       = "ask_user"
)

// What a tool can reach.
const (
	Shell   = "shell"
	Network = "network"
	FileIO  = "file_io"
	// External is a tool of an MCP server, which may do anything.
	External = "mcp"
	// Function is a Go function that a worker was given.
	Function = "go"
)

// Spec describes a tool. Its parameters are in the order of positional arguments.
type Spec struct {
	check.HostTool
	Doc string
	// Asks says that a Function needs approval unless a run allows it.
	Asks bool
}

var toolName = regexp.MustCompile(`^[a-z]\w{0,63}$`)

// IsName reports whether a Function can have this name, which a skill writes as a plain atom.
func IsName(name string) bool { return toolName.MatchString(name) }

func spec(name, capability, parameters string, required int, fields, doc string) Spec {
	tool := check.HostTool{Name: name, Capability: capability, Parameters: strings.Fields(parameters)}
	if fields != "" {
		tool.Fields = strings.Fields(fields)
	}
	tool.Required = tool.Parameters[:required]
	return Spec{HostTool: tool, Doc: doc}
}

const bashFields = "success stdout stderr exitCode summary timeMs pid backend backendLabel"

// Specs lists the built-in tools.
var Specs = []Spec{
	spec(Bash, Shell, "command argv timeoutMs", 0, bashFields, "Run a shell line, or a program with argv."),
	spec(PiBash, Shell, "command args", 1, "stdout stderr exitCode killed command args", "Run a shell line, or with args a program."),
	spec(VMExec, Shell, "command argv timeoutMs", 0, bashFields, "Another name for bash."),
	spec(WorkspaceList, FileIO, "path", 0, "path entries", "List one folder of the workspace."),
	spec(WriteFile, FileIO, "path content", 2, "success path bytes", "Write a file in the workspace, and the folders above it."),
	spec(ValidateDML, FileIO, "dml_file tools", 1, "valid errors warnings tools analysis", "Check a skill in the workspace."),
	spec(URLFetch, Network, "url headers save_to", 1, "body truncated original_length returned_length status headers file_path size",
		"Get a web page as readable text, or save it in the workspace."),
	spec(WebSearch, Network, "query count freshness", 1, "", "Search the web."),
	spec(NewsSearch, Network, "query count freshness", 1, "", "Search the news."),
	spec(AskUser, "", "prompt", 1, "user_response cancelled", "Ask a person, and wait for the reply."),
}

// Find returns the built-in tool of this name.
func Find(name string) (Spec, bool) {
	at := slices.Index(Names(), name)
	if at < 0 {
		return Spec{}, false
	}
	return Specs[at], true
}

// Names returns the names of the built-in tools.
func Names() (names []string) {
	for _, spec := range Specs {
		names = append(names, spec.Name)
	}
	return names
}

// ForChecker returns the built-in tools as the checker takes them.
func ForChecker() (tools []check.HostTool) {
	for _, spec := range Specs {
		tools = append(tools, spec.HostTool)
	}
	return tools
}
