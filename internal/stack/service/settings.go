package service

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/worker"
)

// Settings are those of one process, and so are not in the settings file, which a fleet shares.
type Settings struct {
	// Roles are those that take work. If there are none, and no Console, the process has all of them.
	Roles []worker.Role
	// Console says that the process has that role, and ConsoleListen is its address.
	Console       bool
	ConsoleListen string
	// Listen is the address for health and metrics, or empty for none.
	Listen string
	Drain  time.Duration
	Calls  int
	// HeartbeatTimeout is zero for the worker's default.
	HeartbeatTimeout time.Duration
	JSONLogs         bool
	LogsAbove        slog.Level
}

// ConsoleRole serves the console. It takes no work from Temporal, so package worker does not know it.
const ConsoleRole = "console"

// TakesWork reports whether the process has any role but the console.
func (s Settings) TakesWork() bool { return len(s.Roles) > 0 || !s.Console }

// Flags reads Settings from flags and, below them, the environment.
type Flags struct {
	defaults Settings
	given    map[string]*string
}

type setting struct {
	flag, variable, usage string
	parse                 func(s *Settings, text string) error
}

const defaultConsoleListen = "127.0.0.1:8082"

var allSettings = []setting{
	{"roles", "DCCTL_ROLES", "`list` of workflows, model, tools and console; the first three by default", parseRoles},
	{"listen", "DCCTL_LISTEN", "`address` for /healthz, /readyz and /metrics, such as :8080", func(s *Settings, text string) error {
		s.Listen = text
		return checkAddress(text, "8080")
	}},
	{"console-listen", "DCCTL_CONSOLE_LISTEN", "`address` for the role console; " + defaultConsoleListen + " by default", func(s *Settings, text string) error {
		s.ConsoleListen = text
		return checkAddress(text, "8082")
	}},
	{"drain-seconds", "DCCTL_DRAIN_SECONDS", "`seconds` that calls in flight get to finish after SIGTERM; 25 by default", func(s *Settings, text string) error {
		seconds, err := wholeNumber(text, 0, 86_400)
		s.Drain = time.Duration(seconds) * time.Second
		return err
	}},
	{"calls", "DCCTL_CALLS", "most `calls` at once from each queue that it polls; 2000 by default", func(s *Settings, text string) (err error) {
		s.Calls, err = wholeNumber(text, 2, 1_000_000)
		return err
	}},
	{"heartbeat-seconds", "DCCTL_HEARTBEAT_SECONDS", "`seconds` that a worker may be out of reach before its calls are made again; 30 by default", func(s *Settings, text string) error {
		seconds, err := wholeNumber(text, int(worker.LocalHeartbeatTimeout.Seconds()), 3600)
		s.HeartbeatTimeout = time.Duration(seconds) * time.Second
		return err
	}},
	{"log-format", "DCCTL_LOG_FORMAT", "`format` of the log: text, the default, or json", func(s *Settings, text string) error {
		s.JSONLogs = text == "json"
		if !s.JSONLogs && text != "text" {
			return errors.New("it must be text or json")
		}
		return nil
	}},
	{"log-level", "DCCTL_LOG_LEVEL", "least `level` to log: debug, info, the default, warn or error", func(s *Settings, text string) error {
		if s.LogsAbove.UnmarshalText([]byte(text)) != nil {
			return errors.New("it must be debug, info, warn or error")
		}
		return nil
	}},
}

func parseRoles(s *Settings, text string) error {
	for name := range strings.SplitSeq(text, ",") {
		switch role := worker.Role(strings.TrimSpace(name)); {
		case role == ConsoleRole:
			s.Console = true
		case slices.Contains(api.Roles, role):
			s.Roles = append(s.Roles, role)
		default:
			return fmt.Errorf("%q is not a role; the roles are workflows, model, tools and console", role)
		}
	}
	return nil
}

func checkAddress(text, usualPort string) error {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return fmt.Errorf("write it like :%[1]s or 127.0.0.1:%[1]s", usualPort)
	}
	return nil
}

func wholeNumber(text string, least, most int) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
	}
	return number, nil
}

// WorkerFlags adds the flags of a worker that has a process to itself.
func WorkerFlags(set *pflag.FlagSet) Flags {
	flags := Flags{defaults: Settings{ConsoleListen: defaultConsoleListen, Drain: 25 * time.Second, LogsAbove: slog.LevelInfo}, given: map[string]*string{}}
	for _, s := range allSettings {
		flags.given[s.flag] = set.String(s.flag, "", s.usage+" ("+s.variable+")")
	}
	return flags
}

// StackSettings returns those of the local stack's worker, which has every role and logs little.
// It lets its calls finish, which have time limits of their own, since no other worker would take them over.
func StackSettings() (Settings, error) {
	s, err := Flags{defaults: Settings{Drain: 24 * time.Hour, LogsAbove: slog.LevelWarn}}.Read()
	s.Roles = nil
	s.Console = false
	return s, err
}

// Read returns the settings, or an error that names the flag or variable at fault.
func (f Flags) Read() (Settings, error) {
	read := f.defaults
	for _, s := range allSettings {
		name := s.variable
		text := strings.TrimSpace(os.Getenv(s.variable))
		if given := f.given[s.flag]; given != nil && *given != "" {
			name = "--" + s.flag
			text = *given
		}
		if text == "" {
			continue
		}
		if err := s.parse(&read, text); err != nil {
			return read, fmt.Errorf("%s cannot be %q: %w", name, text, err)
		}
	}
	// The variable may be shared with workers of other roles, but the flag is not.
	if given := f.given["console-listen"]; given != nil && *given != "" && !read.Console {
		return read, errors.New("--console-listen needs the role console, which no worker has by default; add it to --roles")
	}
	return read, nil
}
