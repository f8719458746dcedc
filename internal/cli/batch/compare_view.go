package batch

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// comparisonView writes a comparison for a person.
type comparisonView struct {
	durableclause.Comparison
	listing
	text strings.Builder
}

func describeComparison(comparison durableclause.Comparison, l listing) string {
	v := &comparisonView{Comparison: comparison, listing: l}
	v.writeFields()
	v.writeRows("Regressions", durableclause.ValueRegressed)
	v.writeRows("Improvements", durableclause.ValueImproved)
	v.writeRows("Other changes", durableclause.ValueChanged)
	v.writeRows("Not right", durableclause.ValueWrong)
	v.writeNotes()
	v.writeBatches()
	return v.text.String()
}

func (v *comparisonView) isPair() bool { return len(v.Batches) == 2 }

func (v *comparisonView) writeTable(rows [][]string) {
	table := tabwriter.NewWriter(&v.text, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // A Builder does not fail.
}

func (v *comparisonView) writeFields() {
	header := []string{"FIELD", "RIGHT"}
	if v.isPair() {
		header = []string{"FIELD", "CHANGED", "RIGHT IN " + v.Batches[0].ID, "RIGHT IN " + v.Batches[1].ID, "REGRESSED", "IMPROVED"}
	}
	rows := [][]string{header}
	for _, name := range v.FieldOrder {
		field := v.Fields[name]
		if field.Changed == 0 && field.Scored == 0 && v.isSourceOrQuote(name) {
			continue
		}
		cells := []string{terminal.OneLine(name)}
		if v.isPair() {
			cells = append(cells, fmt.Sprint(field.Changed))
		}
		if field.Scored > 0 {
			for _, correct := range field.Correct {
				cells = append(cells, durableclause.Score{Correct: correct, Scored: field.Scored}.String())
			}
			cells = append(cells, fmt.Sprint(field.Regressed), fmt.Sprint(field.Improved))
		}
		rows = append(rows, append(cells, "-", "-", "-", "-")[:len(header)])
	}
	v.writeTable(rows)
}

// isSourceOrQuote reports whether a column only backs a cited field.
func (v *comparisonView) isSourceOrQuote(name string) bool {
	for _, suffix := range []string{"_source", "_quote"} {
		if cited, ok := strings.CutSuffix(name, suffix); ok && v.Fields[cited] != nil {
			return true
		}
	}
	return false
}

func (v *comparisonView) writeRows(title string, verdict durableclause.Verdict) {
	for _, name := range v.FieldOrder {
		count := 0
		for _, row := range v.Fields[name].Rows {
			if row.Verdict != verdict {
				continue
			}
			if count == 0 {
				fmt.Fprintf(&v.text, "\n%s in %s\n", title, terminal.OneLine(name))
			}
			count++
			if v.of(count) == count {
				fmt.Fprintf(&v.text, "  %s\n", v.describeRow(row))
			}
		}
		if more := count - v.of(count); more > 0 {
			fmt.Fprintf(&v.text, "  and %s, which --all lists\n", format.Plural(more, "more row"))
		}
	}
}

func (v *comparisonView) describeRow(row durableclause.ComparedRow) string {
	text := fmt.Sprint("row ", row.Row)
	if row.EarlierRow != 0 && row.EarlierRow != row.Row {
		text += fmt.Sprintf(" (%d in %s)", row.EarlierRow, v.Batches[0].ID)
	}
	if row.Subject != "" {
		text += ", " + terminal.OneLine(row.Subject)
	}
	text += ": "
	other := &row.Expected
	if row.EarlierRow != 0 && !isSameValue(row.Earlier, row.Value) {
		text += v.describeValue(row.Earlier, row.Value) + " → "
		other = row.Earlier
	}
	text += v.describeValue(row.Value, other)
	if row.Expected != "" && row.Verdict != durableclause.ValueImproved {
		text += ", expected " + v.describeValue(&row.Expected, row.Value)
	}
	return text
}

func isSameValue(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

// describeValue shows, of a long value, the part where it starts to differ from the other.
func (v *comparisonView) describeValue(value, other *string) string {
	const longest, lead = 60, 15
	if value == nil {
		return "(failed)"
	}
	runes := []rune(*value)
	if v.all || len(runes) <= longest {
		return fmt.Sprintf("%q", *value)
	}
	shared := 0
	if other != nil {
		for _, r := range *other {
			if shared == len(runes) || runes[shared] != r {
				break
			}
			shared++
		}
	}
	start := min(max(shared-lead, 0), len(runes)-longest)
	part := runes[start : start+longest]
	if start > 0 {
		part[0] = '…'
	}
	if start+longest < len(runes) {
		part[longest-1] = '…'
	}
	return fmt.Sprintf("%q", string(part))
}

func (v *comparisonView) writeNotes() {
	var notes []string
	if v.isPair() && v.Rows.Matched == 0 {
		notes = append(notes, "The batches have no row in common. Rows are matched by the cells that the skill reads.")
	} else if v.isPair() {
		notes = append(notes, fmt.Sprintf("Both batches have %s, of which %d changed and %d failed in both.",
			format.Plural(v.Rows.Matched, "row"), v.Rows.Changed, v.Rows.FailedInBoth))
	}
	if v.Rows.Edited > 0 {
		notes = append(notes, fmt.Sprintf("In %d of them, a cell that the skill reads was edited.", v.Rows.Edited))
	}
	note := func(what, id string, rows durableclause.RowNumbers) {
		if len(rows) > 0 {
			notes = append(notes, fmt.Sprintf("%s %s, %s: %s", what, id, format.Plural(len(rows), "row"), v.ranges(rows.String())))
		}
	}
	for _, batch := range slices.Backward(v.Batches) {
		note("Failed only in", batch.ID, batch.FailedOnlyHere)
		note("Only in", batch.ID, batch.OnlyHere)
		note("No result yet in", batch.ID, batch.Unfinished)
	}
	isScored := false
	for _, name := range v.FieldOrder {
		field := v.Fields[name]
		isScored = isScored || field.Total().Scored > 0
		if field.Unpaired.Scored > 0 {
			notes = append(notes, fmt.Sprintf("Over all rows of %s, %s is right in %v.", v.Batches[1].ID, terminal.OneLine(name), field.Total()))
		}
	}
	for _, column := range v.UnusedColumns {
		notes = append(notes, fmt.Sprintf("The column %s names no field of the answers.", terminal.OneLine(column)))
	}
	if !isScored && v.HasExpected {
		notes = append(notes, "Nothing is scored, since none of the rows compared has an expected value for a field.")
	} else if !isScored {
		notes = append(notes, "Nothing is scored. To score a field, give the rows a column expected_FIELD.")
	}
	if len(notes) > 0 {
		fmt.Fprintf(&v.text, "\n%s\n", strings.Join(notes, "\n"))
	}
}

func (v *comparisonView) writeBatches() {
	rows := [][]string{{"BATCH", "ROWS", "PAID"}}
	hasReuse := slices.ContainsFunc(v.Batches, func(batch durableclause.ComparedBatch) bool {
		return batch.Origin != "" || batch.TotalReused().Calls > 0
	})
	if hasReuse {
		rows[0] = append(rows[0], "REUSED")
	}
	for _, batch := range v.Batches {
		cells := []string{batch.ID, batch.Rows.Describe(), format.Tally(batch.TotalUsage()), format.Tally(batch.TotalReused())}
		rows = append(rows, cells[:len(rows[0])])
	}
	v.text.WriteString("\n")
	v.writeTable(rows)
}
