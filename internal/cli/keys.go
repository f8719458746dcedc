package cli

import (
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func (a *app) keysCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "keys",
		Short: "Make and rotate the keys that encrypt what runs store",
		Long: `Make and rotate the keys that encrypt what runs store in Temporal, the blob store and NATS.
DCCTL_ENCRYPTION_KEYS lists them between commas, or DCCTL_ENCRYPTION_KEYS_FILE names a file of them. The first encrypts, and all decrypt.`,
		Example: "  (umask 077; dcctl keys new >> keys)\n  DCCTL_ENCRYPTION_KEYS_FILE=keys dcctl keys list",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.keysNewCommand(), a.keysListCommand(), a.keysReencryptCommand())
	return command
}

func (a *app) keysNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "new",
		Short:   "Print a new random key",
		Long:    "Print a new random key. Nothing keeps a copy, and what it has encrypted cannot be read without it.",
		Example: "  (umask 077; dcctl keys new >> keys)",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			key := durableclause.NewEncryptionKey()
			ring, err := durableclause.ParseEncryptionKeys(key)
			if err == nil {
				_, err = fmt.Fprintln(a.out, key)
			}
			if err == nil {
				a.screen.Line(terminal.Dim, "Messages call this "+ring.String()+".")
			}
			return err
		},
	}
}

// keyReport is a line of 'keys list'.
type keyReport struct {
	// ID is empty for what is not encrypted.
	ID   durableclause.KeyID `json:"id"`
	Here keyRole             `json:"here,omitempty"`
	durableclause.KeyUse
}

// keyRole is what this shell does with a key.
type keyRole string

const (
	keyEncrypts keyRole = "encrypts"
	keyDecrypts keyRole = "decrypts"
	keyMissing  keyRole = "missing"
)

func reportKeys(held []durableclause.KeyID, uses map[durableclause.KeyID]durableclause.KeyUse) []keyReport {
	reports, role := []keyReport{}, keyEncrypts
	for _, id := range held {
		reports = append(reports, keyReport{id, role, uses[id]})
		role = keyDecrypts
	}
	for _, id := range slices.Sorted(maps.Keys(uses)) {
		if id != "" && !slices.Contains(held, id) {
			reports = append(reports, keyReport{id, keyMissing, uses[id]})
		}
	}
	if plain, isAny := uses[""]; isAny {
		reports = append(reports, keyReport{KeyUse: plain})
	}
	return reports
}

func (a *app) keysListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "Count what is stored under each key, to tell when one can go",
		Long: `Count the open and ended histories, the schedules and the blobs that need each key, to tell when one can go.
It reads every history of the namespace, and lists the whole blob store.`,
		Example: "  dcctl keys list",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withClient(command.Context(), func(client *durableclause.Client) error {
				uses, err := client.KeyUses(command.Context())
				if err != nil {
					return err
				}
				reports := reportKeys(client.Options().EncryptionKeys.IDs(), uses)
				if asJSON {
					return printJSON(a, reports, "  ")
				}
				return a.printKeys(reports)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the counts as JSON")
	return command
}

func (a *app) printKeys(reports []keyReport) error {
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KEY\tHERE\tOPEN\tENDED\tSCHEDULES\tBLOBS")
	for _, r := range reports {
		if r.ID == "" {
			r.ID = "(plain)"
			r.Here = "-"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\n", r.ID, r.Here, r.Open, r.Ended, r.Schedules, r.Blobs)
	}
	err := table.Flush()
	for _, r := range reports {
		if r.Here == keyDecrypts && r.KeyUse == (durableclause.KeyUse{}) {
			a.screen.Line(terminal.Plain, fmt.Sprintf("Nothing needs the key %s. It can go, once no worker or client has it first.", r.ID))
		}
	}
	return err
}

func (a *app) keysReencryptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reencrypt",
		Short: "Move all blobs and schedules to the first key",
		Long: `Move all blobs and schedules, plain ones too, to the first key. Every worker that shares the blob store must have that key.
Runs go on meanwhile, and the command can be run again. Histories cannot be rewritten: they keep their keys until they are deleted.`,
		Example: "  dcctl keys reencrypt",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withClient(command.Context(), func(client *durableclause.Client) error {
				done, err := client.Reencrypt(command.Context())
				if err != nil {
					return err
				}
				a.screen.Line(terminal.Plain, fmt.Sprintf("Moved to the key %s: blobs %d, schedules %d.", client.Options().EncryptionKeys.IDs()[0], done.Blobs, done.Schedules))
				if done.Unreadable > 0 {
					return fmt.Errorf("%d are damaged or need a key that this shell lacks, and were left; see 'dcctl keys list'", done.Unreadable)
				}
				return nil
			})
		},
	}
}
