package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// Decode reads the YAML of the file at path. It refuses what it would otherwise ignore: a key that the value has no field for, or a second document.
func Decode[T any](path string, data []byte, value *T) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(value)
	for err == nil {
		var next yaml.Node
		err = decoder.Decode(&next)
		if err == nil && next.Content[0].ShortTag() != "!!null" {
			return fmt.Errorf("%s: line %d: --- starts a second document; remove that line", path, next.Line)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return fmt.Errorf("%s: %s", path, withoutGoTypes(strings.Join(mismatch.Errors, "\n  ")))
	}
	return fmt.Errorf("%s: %w%s", path, err, syntaxHint(data))
}

var rewordings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`not found in type \S+`), "is not a setting"},
	{wrongType(`\[\]\S+`), "expected a list, such as [a, b]"},
	{wrongType(`string`), "expected text; put it in quotes"},
	{wrongType(`bool`), "expected true or false"},
	{wrongType(`uint16`), "expected a whole number from 0 to 65535"},
	{wrongType(`u?int\d*`), "expected a whole number, with no unit or separator"},
	{wrongType(`float\d+`), "expected a number such as 2.5, with no unit"},
	{wrongType(`(map\[\S+|\w+\.\w+)`), "expected 'name: value', with a space after the colon"},
}

func wrongType(goType string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)cannot unmarshal .* into ` + goType + `$`)
}

func withoutGoTypes(message string) string {
	for _, r := range rewordings {
		message = r.from.ReplaceAllLiteralString(message, r.to)
	}
	return message
}

// syntaxHint names what editors and pasting leave in a file, and YAML's own errors do not.
func syntaxHint(data []byte) string {
	for i, line := range strings.Split(string(data), "\n") {
		switch text := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(strings.TrimSpace(text), "#"):
		case strings.HasPrefix(text, "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML needs spaces", i+1)
		case strings.Contains(text, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, so type its spaces again", i+1)
		case strings.HasPrefix(text, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence, so remove it", i+1)
		}
	}
	return ""
}
