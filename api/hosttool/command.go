package hosttool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// LongestCommand bounds every command.
	LongestCommand = 24 * time.Hour
	piBashTimeout  = 60 * time.Second
	bashSilence    = 180 * time.Second
)

// Command is a line for the shell, or else a program and its arguments, which no shell sees.
type Command struct {
	Line string
	Argv []string
	// Timeout bounds its whole time, and Silence, unless zero, the time without output.
	Timeout, Silence time.Duration
}

// BashArgs are the arguments of Bash and VMExec.
type BashArgs struct {
	Command   string  `json:"command"`
	Argv      Words   `json:"argv"`
	TimeoutMs float64 `json:"timeoutMs"`
}

// ToCommand returns what they run.
func (a BashArgs) ToCommand() Command {
	command := Command{Line: a.Command}
	if len(a.Argv) > 0 {
		command = Command{Argv: a.Argv}
	}
	milliseconds := min(a.TimeoutMs, float64(LongestCommand.Milliseconds()))
	command.Timeout = time.Duration(milliseconds * float64(time.Millisecond))
	if command.Timeout <= 0 {
		command.Timeout = LongestCommand
		command.Silence = bashSilence
	}
	return command
}

// PiBashArgs are the arguments of PiBash.
type PiBashArgs struct {
	Command string `json:"command"`
	Args    Words  `json:"args"`
}

// ToCommand returns what they run. With Args, even none, Command is a program and not a line.
func (a PiBashArgs) ToCommand() Command {
	if a.Args == nil {
		return Command{Line: a.Command, Timeout: piBashTimeout}
	}
	return Command{Argv: append([]string{a.Command}, a.Args...), Timeout: piBashTimeout}
}

// commandOf passes over an argument of the wrong type, which Bind reports.
func commandOf(in Invocation) Command {
	if in.Name == PiBash {
		var args PiBashArgs
		_ = json.Unmarshal(in.ArgsJSON(), &args)
		return args.ToCommand()
	}
	var args BashArgs
	_ = json.Unmarshal(in.ArgsJSON(), &args)
	return args.ToCommand()
}

func (c Command) check() error {
	if c.Line == "" && (len(c.Argv) == 0 || c.Argv[0] == "") {
		return errors.New("the command is empty")
	}
	if strings.ContainsRune(c.Line+strings.Join(c.Argv, ""), 0) {
		return errors.New("a command cannot hold a NUL character")
	}
	return nil
}

// String returns the command as it could be typed into bash, on one line and with nothing invisible in it.
func (c Command) String() string {
	if c.Argv == nil && !strings.ContainsFunc(c.Line, isInvisible) {
		return c.Line
	}
	words := slices.Clone(c.Argv)
	if words == nil {
		words = []string{"bash", "-c", c.Line}
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

func isInvisible(r rune) bool { return !strconv.IsPrint(r) }

func quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./-_"
	switch {
	case word != "" && strings.Trim(word, plain) == "":
		return word
	case !strings.ContainsFunc(word, isInvisible):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	escaped := strconv.Quote(word)
	return "$'" + strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `\'`) + "'"
}

// Words is a list of arguments. Numbers and booleans in it stand for their text.
type Words []string

// UnmarshalJSON implements json.Unmarshaler.
func (w *Words) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil || items == nil {
		return err
	}
	*w = make(Words, len(items))
	for i, item := range items {
		switch item[0] {
		case '[', '{':
			return fmt.Errorf("argument %d is not text", i+1)
		case '"':
			if err := json.Unmarshal(item, &(*w)[i]); err != nil {
				return err
			}
		default:
			(*w)[i] = string(item)
		}
	}
	return nil
}
