package runflags

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

const callsModel = `agent_main :- task("Greet.").`

func parse(t *testing.T, flags interface{ Add(*cobra.Command) }, line string) {
	t.Helper()
	command := &cobra.Command{}
	flags.Add(command)
	if err := command.ParseFlags(strings.Fields(line)); err != nil {
		t.Fatal(err)
	}
}

// inFolder works in a new folder with a file of each kind that a flag can name, and returns the settings of a home there.
func inFolder(t *testing.T) settings.Settings {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range map[string]string{
		"skill.dml":  callsModel,
		"rows.csv":   "city\nOslo\n",
		"chat.json":  `[{"role": "user", "content": "Hello"}]`,
		"given.yaml": "models: ['*']",
		"usual.yaml": "models: ['*']",
		"given.dml":  `agent_main :- answer("Short").`,
		"usual.dml":  `agent_main :- answer("Short").`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return settings.Settings{Home: dir, Model: "usual", Prices: map[string]api.Price{"usual": {Input: 1}}}
}

func inputOf(t *testing.T, s settings.Settings, earlier durableclause.Input, line string) (durableclause.Input, error) {
	t.Helper()
	var flags Flags
	parse(t, &flags, line)
	program, err := engine.Load(durableclause.Source(callsModel))
	if err != nil {
		t.Fatal(err)
	}
	draft, err := flags.Draft(earlier, flags.set.Args())
	if err != nil {
		return earlier, err
	}
	input, _, err := flags.Input(s, program, draft)
	return input, err
}

func mustInput(t *testing.T, s settings.Settings, earlier durableclause.Input, line string) durableclause.Input {
	t.Helper()
	input, err := inputOf(t, s, earlier, line)
	if err != nil {
		t.Fatal(err)
	}
	return input
}

const everyFlag = `one --param city=Oslo --gas 9 --trace --model usual --temperature 0 --max-tokens 5 --reasoning low --provider-options {}
	--context-window 20000 --compaction off --compactor given.dml --profile given.yaml --messages chat.json --context branch --max-messages 1
	--max-turns 2 --budget-calls 3 --budget-tokens 4 --budget-cost 5 --timeout 6d --allow bash --deny url_fetch --only bash --network a.test,*.b.test
	--approval-timeout 7d --deferred 1s --label a --notify https://example.com --notify-link settle`

func TestEveryOptionHasAFlag(t *testing.T) {
	withoutFlag := map[string]string{
		"ID":           "each command has its own --id",
		"Workspace":    "each command has its own --workspace",
		"Seed":         "dcctl lets each run draw its own",
		"NoNetwork":    "it shares --network with Hosts",
		"Prices":       "they come from the settings",
		"ExchangeRate": "it comes from the settings",
	}
	s := inFolder(t)
	plain := durableclause.OptionsOf(mustInput(t, s, durableclause.Input{}, "--model other"))
	given := durableclause.OptionsOf(mustInput(t, s, durableclause.Input{}, everyFlag))
	var compare func(plain, given reflect.Value)
	compare = func(plain, given reflect.Value) {
		for field, value := range given.Fields() {
			other := plain.FieldByIndex(field.Index)
			if value.Kind() == reflect.Struct {
				compare(other, value)
			} else if _, excused := withoutFlag[field.Name]; excused != reflect.DeepEqual(value.Interface(), other.Interface()) {
				t.Errorf("the option %s needs either a flag in everyFlag or a reason in withoutFlag", field.Name)
			}
		}
	}
	compare(reflect.ValueOf(plain), reflect.ValueOf(given))
}

// A run that is submitted again under its id is joined only if these bytes are the same, also across releases.
// The client sees to the gas, whose default has changed.
func TestThePlainestInputStaysAsItIs(t *testing.T) {
	s := inFolder(t)
	s.Prices = nil
	input := mustInput(t, s, durableclause.Input{}, "")
	input.Skill = engine.Skill{}
	encoded, _ := json.Marshal(input.WithoutTable())
	if want := `"gas":400000000,"model":{"name":"usual"},"budget":{}}`; !strings.HasSuffix(string(encoded), "},"+want) {
		t.Errorf("got %s", encoded)
	}
}

func TestFlagsChangeAnEarlierInput(t *testing.T) {
	s := inFolder(t)
	earlier := mustInput(t, s, durableclause.Input{}, everyFlag)
	s.Compactors = []string{"missing.dml"}
	s.Model = "later"
	for line, change := range map[string]func(*options){
		"":              func(*options) {},
		"--model usual": func(*options) {},
		"--allow bash:git --only web_search": func(o *options) {
			o.Allow = []string{"bash", "bash:git"}
			o.Only = []string{"web_search"}
		},
		"--context-window 30000 --model other --budget-cost none": func(o *options) {
			o.Model = "other"
			o.Reasoning = ""
			o.ProviderOptions = nil
			o.ContextWindow = 30000
			o.Budget.Cost = 0
		},
		"--network public --context isolated": func(o *options) {
			o.Hosts = nil
			o.Messages = nil
		},
		"--network c.test --network d.test": func(o *options) { o.Hosts = []string{"c.test", "d.test"} },
		"--network none": func(o *options) {
			o.NoNetwork = true
			o.Hosts = nil
		},
		"two --param Day=3": func(o *options) {
			o.Args = []any{json.RawMessage(`"two"`)}
			o.Params["day"] = json.RawMessage(`"3"`)
		},
	} {
		want := durableclause.OptionsOf(earlier)
		want.Trace = false
		change(&want)
		if got := durableclause.OptionsOf(mustInput(t, s, earlier, line)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave\n%+v, not\n%+v", line, got, want)
		}
	}
}

func TestTheSettingsCompactorsComeFirstAndTheirProfilesLast(t *testing.T) {
	s := inFolder(t)
	s.Compactors = []string{"usual.dml"}
	s.Profiles = []string{"usual.yaml"}
	for line, want := range map[string]string{"": "usual usual", "--compactor given.dml --profile given.yaml": "usual given given usual"} {
		input := mustInput(t, s, durableclause.Input{}, line)
		var names []string
		for _, compactor := range input.Compactors {
			names = append(names, compactor.Name)
		}
		for _, profile := range input.Context.Profiles {
			names = append(names, profile.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q gave %s", line, got)
		}
	}
}

func TestMistakenFlagsAreErrorsOfUsage(t *testing.T) {
	s := inFolder(t)
	for line, want := range map[string]string{
		"--gas 0":                         "--gas must be positive",
		"--budget-calls 0":                "must be positive",
		"--max-turns 0":                   "must be positive",
		"--param a":                       "is not KEY=VALUE",
		"--param a=1 --param A=2":         "--param a is given twice",
		"--network=":                      `"" is not a host`,
		"--network none --network a.test": `"none" is not a host`,
		"--network off":                   `"off" is not a host`,
		"--network https://a.test":        "with no scheme, port or path",
		"--deny bsh":                      "matches no tool",
		"--temperature 3":                 "from 0 to 2",
		"--context branch":                "needs --messages",
		"--profile missing.yaml":          "missing.yaml",
	} {
		_, err := inputOf(t, s, durableclause.Input{}, line)
		if err == nil || !strings.Contains(err.Error(), want) || exit.CodeOf(err) != exit.BadUsage {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestABudgetFlagIsForTheWholeBatch(t *testing.T) {
	s := inFolder(t)
	t.Setenv("DCCTL_HOME", s.Home)
	f := factory.New(factory.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	var first, second JobFlags
	parse(t, &first, "--budget-calls 50 --budget-tokens 900 --row-calls 4 --timeout 1m")
	j, err := LoadJob(f, s, &first, JobSource{Skill: skillfile.Location{Path: "skill.dml"}, Rows: RowFlags{Input: "rows.csv"}}, Job{})
	if err != nil {
		t.Fatal(err)
	}
	parse(t, &second, "--budget-calls 80")
	j, err = LoadJob(f, s, &second, JobSource{}, j)
	if err != nil {
		t.Fatal(err)
	}
	row := durableclause.Budget{Calls: 4, TimeoutSeconds: 60, Prices: s.Prices}
	if j.Budget != (api.Tally{Calls: 80, Tokens: 900}) || !reflect.DeepEqual(j.Run.Budget, row) {
		t.Errorf("the batch has %+v, and a row %+v", j.Budget, j.Run.Budget)
	}
}

func TestALimitOfZeroIsRefusedAndNoneLiftsIt(t *testing.T) {
	tokens, cost, length := int64(5), 5.0, 5*time.Second
	for valid, flag := range map[string]pflag.Value{"7": tokenLimit(&tokens), "0.5": costLimit(&cost), "1h0m0s": timeLimit(&length)} {
		for _, text := range []string{"0", "0.0", "0s", "-1", "NaN", "Inf", "", "many"} {
			if flag.Set(text) == nil {
				t.Errorf("the %s %q was accepted", flag.Type(), text)
			}
		}
		for text, want := range map[string]string{valid: valid, "none": ""} {
			if err := flag.Set(text); err != nil || flag.String() != want {
				t.Errorf("%q gave %q and %v", text, flag.String(), err)
			}
		}
	}
}
