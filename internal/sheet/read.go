package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ReadOptions settle what Read would otherwise work out.
type ReadOptions struct {
	// Format is by default taken from the name's extension, or failing that from the content.
	Format Format
	// Sheet is by default the first visible one that has the earliest wanted column, or else the only one with rows.
	Sheet string
	// HeaderLine is the line or sheet row that names the columns. Zero means to find it.
	HeaderLine int
	// LastLine is the last line or sheet row to read. All up to it are rows. Zero means to leave out totals, and notes below the table.
	LastLine int
	// Encoding is that of a text file with no byte order mark, such as windows-1252. It is UTF-8 by default.
	Encoding string
	// Wanted are the keys of the columns that the skill reads, those that it needs first. They help to find the header, and need
	// not be there. Only a column that is not among them may have a repeated name or a formula's error.
	Wanted []string
}

var (
	errNoRows = errors.New("there are no rows")

	zipStart      = []byte("PK\x03\x04")
	compoundStart = []byte("\xd0\xcf\x11\xe0") // .xls, and .xlsx with a password
	jsonStart     = regexp.MustCompile(`^(\[\s*[\[\]{"]|\{\s*["}'])`)
	markupStart   = regexp.MustCompile(`(?i)^<(!doctype|html|\?xml|table)\b`)
	// Python's csv module ends lines with \r\r\n on Windows, unless told not to.
	lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
)

// Read returns a table of at least one row. The name is a path, or "-" for standard input; errors start with it.
func Read(name string, in io.Reader, options ReadOptions) (Table, error) {
	table, err := read(name, in, options)
	if err == nil && len(table.Rows) > 0 && isResults(table) {
		table, err = asNextInput(table, wantedOf(options.Wanted))
	}
	if err == nil && len(table.Rows) == 0 {
		err = errNoRows
	}
	if err != nil {
		if name == "" || name == "-" {
			name = "standard input"
		}
		return Table{}, inPlace(name, err)
	}
	return table, nil
}

func read(name string, in io.Reader, options ReadOptions) (Table, error) {
	if !slices.Contains([]Format{"", CSV, TSV, JSON, JSONL, XLSX}, options.Format) {
		return Table{}, wrongOption(FormatOption, "is csv, tsv, json, jsonl or xlsx, not %q", options.Format)
	}
	if options.HeaderLine < 0 {
		return Table{}, wrongOption(HeaderLineOption, "counts from 1")
	}
	if options.LastLine < 0 {
		return Table{}, wrongOption(LastLineOption, "counts from 1")
	}
	extension := strings.ToLower(filepath.Ext(name))
	if options.Format == "" && slices.Contains([]string{".xls", ".xlsb", ".ods", ".numbers"}, extension) {
		return Table{}, fmt.Errorf("%s files cannot be read; save it as .xlsx or CSV UTF-8", extension)
	}
	data, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if err != nil {
		return Table{}, err
	}
	named, _ := FormatOf(name)
	options.Format = cmp.Or(options.Format, named)
	zipped := bytes.HasPrefix(data, zipStart)
	switch {
	case len(data) == 0:
		return Table{}, errNoRows
	case len(data) > MaxBytes:
		return Table{}, errTooManyBytes
	case bytes.HasPrefix(data, compoundStart):
		return Table{}, errors.New("this is an .xls workbook, or one with a password; save it as .xlsx without a password")
	case options.Format == XLSX, zipped && options.Format == "":
		if options.Encoding != "" {
			return Table{}, wrongOption(EncodingOption, "is not for xlsx")
		}
		return readWorkbook(data, options)
	case zipped:
		return Table{}, needsValue(FormatOption, string(XLSX), "this is a workbook or a zip archive, not %s; for a workbook, pass", options.Format)
	case options.Sheet != "":
		return Table{}, wrongOption(SheetOption, "is only for xlsx")
	}
	var remarks notes
	text, err := decode(data, options.Encoding, &remarks)
	if err != nil {
		return Table{}, err
	}
	table, err := readText(text, options)
	table.Notes = append(remarks.list(), table.Notes...)
	return table, err
}

func readText(text string, options ReadOptions) (Table, error) {
	// The patterns would take seconds to pass over many blank lines.
	start := strings.TrimLeft(text, " \t\n\f")
	likeJSON := jsonStart.MatchString(start)
	switch {
	case markupStart.MatchString(start):
		return Table{}, errors.New("this is HTML or XML, perhaps from a download that failed; export the rows as CSV UTF-8")
	case strings.HasPrefix(trim(start), "```"):
		return Table{}, errors.New("the rows are inside a Markdown code fence; remove the lines with ```")
	case options.Format == JSON, options.Format == JSONL, likeJSON && options.Format == "":
		return readObjects(text, options)
	case likeJSON:
		return Table{}, needsValue(FormatOption, string(JSON), "this is JSON, not %s; pass", options.Format)
	}
	return readDelimited(text, options)
}
