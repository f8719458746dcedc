package sheet

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	byteOrderMarks = []string{"\ufeff", "\xff\xfe", "\xfe\xff"}
	// encodingAliases are the names that Windows and Python use, and the standards lack.
	encodingAliases = map[string]string{
		"cp874": "windows-874", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
		"latin-1": "latin1", "macroman": "macintosh", "mac-roman": "macintosh", "mac_roman": "macintosh", "utf-8-sig": "utf-8",
	}
)

// encodingNamed returns UTF-8 for no name.
func encodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	standard := strings.ToLower(name)
	if alias, ok := encodingAliases[standard]; ok {
		standard = alias
	}
	if found, err := htmlindex.Get(standard); err == nil && found != encoding.Replacement {
		return found, nil
	}
	if found, err := ianaindex.IANA.Encoding(standard); err == nil && found != nil {
		return found, nil
	}
	return nil, wrongOption(EncodingOption, "is a name such as windows-1252, windows-1251, macintosh, shift_jis or utf-16le, not %s", excerpt(name))
}

// decode returns text whose lines end in \n. A byte order mark counts for more than the encoding's name.
func decode(data []byte, name string, remarks *notes) (string, error) {
	named, err := encodingNamed(name)
	if err != nil {
		return "", err
	}
	isMarked := slices.ContainsFunc(byteOrderMarks, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
	// Text of one byte a character is next to never UTF-8 by chance, and would be garbled without an error.
	if _, isOneByte := named.(*charmap.Charmap); isOneByte && utf8.Valid(data) && utf8.RuneCount(data) < len(data) {
		remarks.add("read as UTF-8, which it is, and not in the encoding that was named", excerpt(name))
		named = unicode.UTF8
	}
	isConverted := !isMarked && named != unicode.UTF8
	decoder := transform.Transformer(transform.Nop)
	if isConverted {
		decoder = named.NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	if err != nil {
		return "", err
	}
	text := string(decoded)
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	hasLostLetter := isConverted && strings.Contains(text, string(utf8.RuneError))
	if utf8.ValidString(text) && !hasLostLetter && !strings.Contains(text, "\x00") {
		return text, nil
	}
	// Only the message needs the line.
	number := 0
	for line := range strings.Lines(text) {
		number++
		switch isValid := utf8.ValidString(line); {
		case isConverted && strings.Contains(line, string(utf8.RuneError)):
			return "", needsOption(EncodingOption, "line %d is not %s; save the file as UTF-8, or name its encoding with", number, name)
		case !isValid && isMarked:
			return "", fmt.Errorf("line %d is not UTF-8, though the file starts as UTF-8; type its accented letters again, and save it", number)
		case !isValid:
			return "", needsValue(EncodingOption, "windows-1252", `line %d is not UTF-8; save the file as UTF-8 (in Excel, as "CSV UTF-8" or .xlsx), `+
				"or name its encoding, which for Excel's plain CSV in Western Europe and the Americas is", number)
		case strings.Contains(line, "\x00"):
			return "", needsValue(EncodingOption, "utf-16le", "line %d has a NUL byte; remove it, or if the file is UTF-16, pass", number)
		}
	}
	return text, nil
}
