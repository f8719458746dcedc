package problems

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/journal"
)

// failure says why a call of a host tool is a problem. It is zero for a call that is none.
type failure struct {
	reason string
	// cause is the same for failures that are alike.
	cause string
}

func because(reason string) failure { return failure{reason: reason, cause: withoutDetails(reason)} }

// ReasonOf says why a step of any kind failed or was refused, or is empty if it did not.
func ReasonOf(entry journal.Entry) string {
	const longest = 1000
	reason := entry.Result.Refusal
	switch {
	case entry.Kind == effect.ToolKind:
		// The arguments bear only on the cause.
		reason = failureOf(&effect.ToolCall{Name: entry.Tool()}, entry).reason
	case entry.Result.Fault != nil:
		reason = cmp.Or(entry.Result.Fault.Message, entry.Result.Fault.Kind)
	}
	return clip.Text(reason, longest)
}

func failureOf(call *effect.ToolCall, entry journal.Entry) failure {
	result := entry.Result
	spec, _ := hosttool.Find(call.Name)
	switch {
	case result.Fault != nil:
		return because(cmp.Or(result.Fault.Message, "it threw an error"))
	case result.Value == nil:
		return because(cmp.Or(result.Refusal, "it failed"))
	case len(entry.RefusedHosts) > 0:
		// Even a command that exits with 0 has then gone without something.
		hosts := strings.Join(entry.RefusedHosts, ", ")
		return failure{reason: "the network's rules refused a connection to " + hosts, cause: hosts}
	case spec.IsShell():
		return commandFailure(result.Value)
	case call.Name == hosttool.AskUser, reuse.Succeeded(call.Name, result):
		// To decline a question is a person's answer.
		return failure{}
	case call.Name == hosttool.URLFetch:
		return httpFailure(call, result.Value)
	}
	var value struct {
		Text string `json:"text"`
	}
	_ = json.Unmarshal(result.Value, &value) // A Go tool may return any JSON.
	return because(cmp.Or(strings.TrimSpace(value.Text), "it reported an error"))
}

// timedOut is the exit code of a command that ran out of time.
const timedOut = 124

func commandFailure(result json.RawMessage) failure {
	var ended struct {
		ExitCode int    `json:"exitCode"`
		Stderr   string `json:"stderr"`
		Limit    string `json:"limit"`
	}
	_ = json.Unmarshal(result, &ended) // A fake may return any JSON.
	stderr := strings.TrimSpace(ended.Stderr)
	lastLine := stderr[strings.LastIndexAny(stderr, "\r\n")+1:]
	reason := fmt.Sprintf("it exited with %d", ended.ExitCode)
	switch {
	case ended.Limit != "":
		reason = "it met the limit on " + ended.Limit
	case ended.ExitCode == timedOut:
		reason = "it timed out"
	case ended.ExitCode == 0, ended.ExitCode == 1 && stderr == "":
		// A silent 1 is how grep, test and diff say no.
		return failure{}
	}
	if lastLine == "" {
		return failure{reason: reason, cause: reason}
	}
	return failure{reason: reason + ": " + lastLine, cause: reason + withoutDetails(lastLine)}
}

func httpFailure(call *effect.ToolCall, result json.RawMessage) failure {
	var response struct {
		Status int `json:"status"`
	}
	_ = json.Unmarshal(result, &response) // It has a status, or it would have succeeded.
	reason := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.Status, http.StatusText(response.Status)))
	spec, _ := hosttool.Find(call.Name)
	in, _ := spec.Bind(call) // Without its arguments, it has no host.
	return failure{reason: reason, cause: reason + in.Host()}
}

// describeCall leaves out a request's headers, body and password, since problems go on to sheets and webhooks.
func describeCall(call *effect.ToolCall) string {
	spec, isBuiltIn := hosttool.Find(call.Name)
	in, misfit := spec.Bind(call)
	switch {
	case call.Name == hosttool.URLFetch && misfit != nil:
		return ""
	case !isBuiltIn || misfit != nil:
		return describeArguments(call)
	case in.IsShell():
		return in.Command.String()
	case in.MayChangeServer():
		return in.Method() + " " + withoutPassword(in.Address())
	case call.Name == hosttool.URLFetch:
		return withoutPassword(in.Address())
	}
	return string(in.ArgsJSON())
}

func describeArguments(call *effect.ToolCall) string {
	var arguments []string
	for _, value := range call.Positional {
		arguments = append(arguments, oneLine(string(value), longestCall))
	}
	for _, name := range ordered.Keys(call.Named) {
		arguments = append(arguments, name+": "+oneLine(string(call.Named[name]), longestCall))
	}
	return strings.Join(arguments, ", ")
}

func withoutPassword(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		return parsed.Redacted()
	}
	return address
}
