package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

type verdict string

const (
	passed  verdict = "ok"
	warned  verdict = "warn"
	failed  verdict = "FAIL"
	skipped verdict = "skip"
)

// finding is the outcome of one check.
type finding struct {
	Check   string  `json:"check"`
	Verdict verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	// Mend says what to do about it.
	Mend string `json:"mend,omitempty"`
}

// examination gathers findings, and shows each as it comes unless out is nil.
type examination struct {
	out      io.Writer
	access   provider.Access
	findings []finding
}

func (e *examination) add(f finding) {
	f.Detail = e.access.Redact(f.Detail)
	e.findings = append(e.findings, f)
	if e.out == nil {
		return
	}
	fmt.Fprintf(e.out, "%-4s  %-10s  %s\n", f.Verdict, f.Check, terminal.OneLine(f.Detail))
	if f.Mend != "" {
		fmt.Fprintf(e.out, "%18sTo mend: %s.\n", "", f.Mend)
	}
}

func (a *app) doctorCommand() *cobra.Command {
	var (
		model  string
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the servers, the workers, the sandbox and the model",
		Long: `Check the settings, the servers, the workers, the sandbox and the model, and say how to mend what is wrong.
It starts the local stack if that is where runs live, and makes one small call to the model. It exits with 1 if a check fails.`,
		Example: "  dcctl doctor\n  dcctl doctor --model anthropic:claude-sonnet-4-5",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			e := &examination{}
			if !asJSON {
				e.out = a.out
			}
			a.examine(command.Context(), e, model)
			if command.Context().Err() != nil {
				return command.Context().Err()
			}
			if asJSON {
				if err := printJSON(a, e.findings, "  "); err != nil {
					return err
				}
			}
			for _, f := range e.findings {
				if f.Verdict == failed {
					return exitError{code: exitFailed}
				}
			}
			return nil
		},
	}
	command.Flags().StringVar(&model, "model", "", "the model to try (default $DCCTL_MODEL)")
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return command
}

func (a *app) examine(ctx context.Context, e *examination, model string) {
	s, err := loadSettings()
	if err == nil {
		err = checkSettings(s, needs{})
	}
	if err != nil {
		e.add(finding{"settings", failed, err.Error(), "correct that variable, or its line in " + settings.FileName + "; the other checks need the settings"})
		return
	}
	e.access = s.Provider()
	if model != "" {
		s.Model = model
	}
	e.add(finding{Check: "settings", Verdict: passed, Detail: describeSettings(s)})
	e.add(describeEncryption(s))
	if s.DumpDir != "" {
		e.add(checkDump(s.DumpDir))
	}
	servers := a.examineServers(ctx, e, s)
	defer servers.close()
	e.add(checkSandbox(s, servers.worker))
	if servers.worker != nil && servers.worker.Trouble != "" {
		e.add(finding{"mcp", failed, servers.worker.Trouble, "correct the server under tools.mcp in the worker's " + settings.FileName})
	}
	if ctx.Err() == nil {
		e.add(checkToolCalling(ctx, s, servers))
	}
}

func describeSettings(s settings.Settings) string {
	source := "from the environment"
	if _, err := os.Stat(filepath.Join(s.Home, settings.FileName)); err == nil {
		source += " and " + filepath.Join(s.Home, settings.FileName)
	}
	var names []string
	for _, name := range s.Provider().Reach().Providers {
		names = append(names, string(name))
	}
	if names == nil {
		return source + "; this shell has no provider"
	}
	return source + "; this shell has the providers " + strings.Join(names, ", ")
}

func describeEncryption(s settings.Settings) finding {
	if !s.EncryptionKeys.Encrypts() {
		return finding{Check: "encryption", Verdict: skipped, Detail: "this shell has no key, so what it stores is plain"}
	}
	return finding{Check: "encryption", Verdict: passed, Detail: fmt.Sprintf("this shell has %s, and encrypts with %s", s.EncryptionKeys, s.EncryptionKeys.IDs()[0])}
}

func checkDump(folder string) finding {
	err := os.MkdirAll(folder, 0o700)
	var trial string
	if err == nil {
		trial, err = os.MkdirTemp(folder, "trial-")
	}
	if err == nil {
		err = os.Remove(trial)
	}
	if err != nil {
		return finding{"dump", failed, err.Error(), "set DCCTL_DUMP_DIR to a folder that can be written, or unset it"}
	}
	return finding{"dump", warned, "every prompt and reply is copied to " + folder + ", and never deleted", "unset DCCTL_DUMP_DIR (or dump_dir) when you are done"}
}
