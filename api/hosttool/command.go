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
