package service

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestTheConsoleIsARoleThatMustBeAskedFor(t *testing.T) {
	t.Setenv("DCCTL_ROLES", "")
	t.Setenv("DCCTL_CONSOLE_LISTEN", ":9000")
	for args, want := range map[string]string{
		"":                                       "console false at :9000, work true as []",
		"--roles=console":                        "console true at :9000, work false as []",
		"--roles=tools,console":                  "console true at :9000, work true as [tools]",
		"--roles=console --console-listen=:9001": "console true at :9001",
		"--console-listen=:9001":                 "needs the role console",
		"--roles=console --console-listen=9001":  "write it like :8082",
		"--roles=consoles":                       "the roles are workflows, model, tools and console",
	} {
		set := pflag.NewFlagSet("worker", pflag.ContinueOnError)
		flags := WorkerFlags(set)
		if err := set.Parse(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		s, err := flags.Read()
		got := fmt.Sprintf("console %v at %s, work %v as %v", s.Console, s.ConsoleListen, s.TakesWork(), s.Roles)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
}
