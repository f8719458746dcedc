// Package hosttool describes the tools that exec/2 can call, and the rules on them.
// It is pure, so that workflows and the checker can use it as well as activities.
package hosttool

import (
	"cmp"
	"encoding/json"
	"reflect"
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
	ReadDocument  = "read_document"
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
	// Types has, for a built-in tool, the type that each parameter's argument must decode as.
	Types map[string]reflect.Type
	// Asks says that a Function needs approval unless a run allows it.
	Asks bool
}

var toolName = regexp.MustCompile(`^[a-z]\w{0,63}$`)

// IsName reports whether a Function can have this name, which a skill writes as a plain atom.
func IsName(name string) bool { return toolName.MatchString(name) }

const (
	bashFields  = "success:boolean stdout stderr exitCode:integer limit summary timeMs:integer pid:integer backend backendLabel"
	partFields  = "body title published author truncated:boolean next_offset:integer more original_length:integer returned_length:integer"
	fetchFields = partFields + " url status:integer headers:object file_path size:integer"
)

const partsDoc = "A long text comes in parts: while truncated is true, call again with next_offset as the offset."

var (
	bashParameters   = []parameter{optional[string]("command"), optional[Words]("argv"), optional[float64]("timeoutMs")}
	searchParameters = []parameter{required[string]("query"), optional[int]("count"), optional[string]("freshness"), optional[string]("format")}
)

// Specs is the table of the built-in tools. Package activities/tools has a function for each but AskUser, which the workflow does.
var Specs = []Spec{
	builtIn(Bash, Shell, "Run a shell line, or a program with argv.", bashFields, bashParameters...),
	builtIn(PiBash, Shell, "Run a shell line, or with args a program.", "stdout stderr exitCode:integer limit killed:boolean command args:array",
		required[string]("command"), optional[Words]("args")),
	builtIn(VMExec, Shell, "Another name for bash.", bashFields, bashParameters...),
	builtIn(WorkspaceList, FileIO, "List one folder of the workspace.", "path entries:array", optional[string]("path")),
	builtIn(WriteFile, FileIO, "Write a file in the workspace, and the folders above it.", "success:boolean path bytes:integer",
		required[string]("path"), required[string]("content")),
	builtIn(ValidateDML, FileIO, "Check a skill in the workspace.", "valid:boolean errors:array warnings:array tools:array analysis:object",
		required[string]("dml_file"), optional[[]Signature]("tools")),
	builtIn(ReadDocument, FileIO, "Read a PDF, Word, Excel, PowerPoint, HTML or text file of the workspace as Markdown.\n"+partsDoc, partFields+" path",
		required[string]("path"), optional[int]("offset")),
	builtIn(URLFetch, Network, "Get a web page or document as Markdown with its links, save it in the workspace, or call an API.\n"+partsDoc+" "+
		"A method other than GET and HEAD needs approval. A dict or list as the body is sent as JSON, and text as it is. "+
		"${NAME} in a header or the query stands for the worker's secret NAME.", fetchFields,
		required[string]("url"), optional[map[string]string]("headers"), optional[string]("save_to"),
		optional[string]("method"), optional[json.RawMessage]("body"), optional[int]("offset")),
	builtIn(WebSearch, Network, "Search the web. The result is text, or with the format list a list of dicts with title, url, snippet and published.", "", searchParameters...),
	builtIn(NewsSearch, Network, "Search the news, as web_search does the web.", "", searchParameters...),
	builtIn(AskUser, "", "Ask a person, and wait for the reply.", "user_response cancelled:boolean", required[string]("prompt")),
}

type parameter struct {
	name       string
	goType     reflect.Type
	isRequired bool
}

func required[T any](name string) parameter {
	return parameter{name: name, goType: reflect.TypeFor[T](), isRequired: true}
}

func optional[T any](name string) parameter {
	return parameter{name: name, goType: reflect.TypeFor[T]()}
}

// builtIn makes a row of Specs. Fields are those of the result, each with :type unless it is a string, and empty if that is no dict.
func builtIn(name, capability, doc, fields string, parameters ...parameter) Spec {
	spec := Spec{
		HostTool: check.HostTool{Name: name, Capability: capability, Parameters: []string{}, Required: []string{}},
		Doc:      doc,
		Types:    map[string]reflect.Type{},
	}
	spec.Searches = name == WebSearch || name == NewsSearch
	for field := range strings.FieldsSeq(fields) {
		key, fieldType, _ := strings.Cut(field, ":")
		spec.Fields = append(spec.Fields, check.Field{Name: key, Type: cmp.Or(fieldType, "string")})
	}
	for _, p := range parameters {
		spec.Parameters = append(spec.Parameters, p.name)
		spec.Types[p.name] = p.goType
		if p.isRequired {
			spec.Required = append(spec.Required, p.name)
		}
	}
	return spec
}

// Find returns the built-in tool of this name.
func Find(name string) (Spec, bool) {
	at := slices.Index(Names(), name)
	if at < 0 {
		return Spec{}, false
	}
	return Specs[at], true
}

// FindOrExternal is Find, but takes a tool that is not built in for one of an MCP server.
func FindOrExternal(name string) (_ Spec, isBuiltIn bool) {
	spec, isBuiltIn := Find(name)
	if !isBuiltIn {
		spec.Name = name
		spec.Capability = External
	}
	return spec, isBuiltIn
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

// NeedsOnlyBlobs reports whether a call of a tool is likely to be brief, and to touch nothing but the blob store.
// HasStoredText says that it goes on with a document which the run has stored.
func NeedsOnlyBlobs(tool string, hasStoredText bool) bool {
	switch tool {
	case URLFetch, ReadDocument:
		return hasStoredText
	case WorkspaceList, WriteFile:
		return true
	}
	return false
}
