package server

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/ordered"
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

func fail(check, detail, mend string) finding {
	return finding{Check: check, Verdict: failed, Detail: detail, Mend: mend}
}

func warn(check, detail, mend string) finding {
	return finding{Check: check, Verdict: warned, Detail: detail, Mend: mend}
}

// report gathers findings, and shows each as it comes unless out is nil.
type report struct {
	out      io.Writer
	access   provider.Access
	findings []finding
}

func (r *report) add(f finding) {
	f.Detail = r.access.Redact(f.Detail)
	r.findings = append(r.findings, f)
	if r.out == nil {
		return
	}
	fmt.Fprintf(r.out, "%-4s  %-10s  %s\n", f.Verdict, f.Check, terminal.OneLine(f.Detail))
	if f.Mend != "" {
		fmt.Fprintf(r.out, "%18sTo mend: %s.\n", "", f.Mend)
	}
}

type doctorOptions struct {
	model string
	json  bool
}

// NewDoctorCommand returns 'dcctl doctor'.
func NewDoctorCommand(f *factory.Factory) *cobra.Command {
	var options doctorOptions
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the servers, the workers, the sandbox and the model",
		Long: `Check the settings, the servers, the workers, the sandbox and the model, and say how to mend what is wrong.
It starts the local stack if that is where runs live, and makes one small call to the model.
It warns of a model that is retired or about to be, or whose price is unknown. It exits with 1 if a check fails.`,
		Example: "  dcctl doctor\n  dcctl doctor --model PROVIDER:MODEL",
		Args:    cmdline.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return options.execute(command.Context(), f)
		},
	}
	command.Flags().StringVar(&options.model, "model", "", "the model to try (default $DCCTL_MODEL)")
	command.Flags().BoolVar(&options.json, "json", false, "print the findings as JSON")
	return command
}

func (o *doctorOptions) execute(ctx context.Context, f *factory.Factory) error {
	r := &report{}
	if !o.json {
		r.out = f.Out
	}
	runChecks(ctx, f, r, o.model)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if o.json {
		if err := f.PrintJSON(r.findings, "  "); err != nil {
			return err
		}
	}
	for _, found := range r.findings {
		if found.Verdict == failed {
			return exit.Silent(exit.Failed)
		}
	}
	return nil
}

func runChecks(ctx context.Context, f *factory.Factory, r *report, model string) {
	s, err := f.Settings()
	if err == nil {
		err = factory.CheckSettings(s, factory.Requirements{})
	}
	if err != nil {
		r.add(fail("settings", err.Error(), "correct that variable, or its line in "+settings.FileName+"; the other checks need the settings"))
		return
	}
	r.access = s.Provider()
	if model != "" {
		s.Model = model
	}
	r.add(finding{Check: "settings", Verdict: passed, Detail: describeSettings(s)})
	r.add(describeEncryption(s))
	if s.DumpDir != "" {
		r.add(checkDump(s.DumpDir))
	}
	servers := checkServers(ctx, f, r, s)
	defer servers.close()
	if !s.UsesLocalStack() && s.ConsoleURL != "" {
		r.add(checkConsole(ctx, api.Console(s.ConsoleURL)))
	}
	r.add(checkSandbox(s, servers.worker))
	if servers.worker != nil && servers.worker.Trouble != "" {
		r.add(fail("mcp", servers.worker.Trouble, "correct the server under tools.mcp in the worker's "+settings.FileName))
	}
	for _, secret := range findSecrets(s, servers.worker) {
		r.add(checkSecret(secret))
	}
	if ctx.Err() == nil {
		r.add(checkToolCalling(ctx, s, servers))
	}
	if ctx.Err() == nil && s.Model != "" {
		checkTable(ctx, r, s)
	}
}

// findSecrets prefers the worker's word, since a client of a cluster need not have the values.
func findSecrets(s settings.Settings, worker *durableclause.Catalogue) (secrets []api.SecretDescription) {
	if worker != nil {
		secrets = worker.Secrets
	}
	for _, name := range ordered.Keys(s.Tools.Secrets) {
		problem := s.Tools.Secrets[name].Problem()
		switch {
		case slices.ContainsFunc(secrets, func(known api.SecretDescription) bool { return known.Name == name }):
			continue
		case worker != nil && (problem == "" || !s.UsesLocalStack()):
			problem = "the worker that answered did not start with these settings"
		case worker == nil && !s.UsesLocalStack():
			continue
		}
		secrets = append(secrets, api.SecretDescription{Name: name, Problem: problem})
	}
	return secrets
}

func checkSecret(secret api.SecretDescription) finding {
	if secret.Problem != "" {
		return fail("secret", secret.Name+" is not set up: "+secret.Problem,
			"start the tools workers with it under secrets in "+settings.FileName+" and its variable set; for the local stack, run 'dcctl up --restart'")
	}
	return finding{Check: "secret", Verdict: passed, Detail: secret.Name + " is set up"}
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
		return finding{Check: "encryption", Verdict: skipped, Detail: "this shell has no key, so it encrypts nothing"}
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
		return fail("dump", err.Error(), "set DCCTL_DUMP_DIR to a folder that can be written, or unset it")
	}
	return warn("dump", "every prompt and reply is copied to "+folder, "unset DCCTL_DUMP_DIR (or dump_dir) when you are done")
}
