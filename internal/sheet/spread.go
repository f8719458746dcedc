package sheet

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/engine/answer"
)

// spreader puts one answer into the columns of its fields.
type spreader struct {
	// rest describes what has no column.
	rest []string
	// listed are the cited values that lie in lists, and so share their cells.
	listed []citation
	// byColumn gathers each column's citations, unless it is nil.
	byColumn [][]Citation
	// only is the one column that is needed, or 0 for all. Column 0 takes the rest, so it needs all.
	only int
}

// needs reports whether the columns from first to before end have to be filled.
func (s *spreader) needs(first, end int) bool { return s.only == 0 || first <= s.only && s.only < end }

type citation struct {
	field                string
	value, source, quote outputCell
}

// spread returns a cell for each of the answer's columns. The first is the answer's own, and also takes what has no column.
func (s *spreader) spread(root *field, r Result) []outputCell {
	cells := make([]outputCell, root.end)
	structure := r.structure()
	switch {
	case r.Answer == nil:
	case !structure.Exists():
		cells[0] = textCell(*r.Answer)
	default:
		s.fill(root, structure, cells, 0)
	}
	if len(s.rest) > 0 {
		cells[0] = outputCell{text: strings.TrimPrefix(cells[0].text+"\n"+strings.Join(s.rest, "\n"), "\n")}
	}
	return cells
}

// fill sets the cells of a field to a value that lies in so many lists.
func (s *spreader) fill(f *field, value gjson.Result, cells []outputCell, lists int) {
	switch {
	case !s.needs(f.first, f.end):
	case f.source == nil:
		s.fillUncited(f, value, cells, lists)
	case value.IsArray():
		s.fillList(f, value, cells, lists, s.fill)
	case isCitation(value):
		s.noteCitation(f, value)
		cited := value.Get(answer.ValueField)
		s.fillUncited(f, cited, cells, lists)
		if !s.needs(f.source.first, f.end) {
			return
		}
		cells[f.source.first] = valueCell(value.Get(answer.SourceField))
		cells[f.quote.first] = valueCell(value.Get(answer.QuoteField))
		if lists > 0 {
			s.listed = append(s.listed, citation{field: f.name, value: f.cellOf(cited), source: cells[f.source.first], quote: cells[f.quote.first]})
		}
	default:
		s.fillUncited(f, value, cells, lists)
	}
}

func (s *spreader) fillUncited(f *field, value gjson.Result, cells []outputCell, lists int) {
	switch {
	case len(f.children) > 0 && value.IsArray():
		s.fillList(f, value, cells, lists, s.fillUncited)
	case len(f.children) > 0 && value.IsObject():
		for key, member := range value.ForEach {
			if child := f.byKey[key.Str]; child != nil {
				s.fill(child, member, cells, lists)
			} else {
				s.addToRest(f.nameOfPart(key.Str), member)
			}
		}
	case f.hasColumn():
		cells[f.first] = f.cellOf(value)
	default:
		s.addToRest(f.name, value)
	}
}

func (f *field) cellOf(value gjson.Result) outputCell {
	cell := valueCell(value)
	if f.isDate && value.Type == gjson.String {
		cell.kind = dateCell
	}
	return cell
}

func (f *field) nameOfPart(key string) string {
	if !f.isAdmitted { // Only the answer itself is not.
		return key
	}
	return f.name + "_" + key
}

func (s *spreader) addToRest(name string, value gjson.Result) {
	if text := describe(value, 0); text != "" {
		s.rest = append(s.rest, name+": "+text)
	}
}

// fillList gives each item a line in each of the field's cells, so that the nth lines belong together.
// The items of a list within a list share their line.
func (s *spreader) fillList(f *field, list gjson.Result, cells []outputCell, lists int, fillItem func(*field, gjson.Result, []outputCell, int)) {
	items := list.Array()
	switch {
	case lists == deepestValue:
		s.addToRest(f.name, list)
		return
	case len(items) == 1:
		fillItem(f, items[0], cells, lists+1)
		return
	}
	separator := "; "
	if lists == 0 {
		separator = "\n"
	}
	var (
		item   = make([]outputCell, f.end)
		joined = make([]strings.Builder, f.end)
		// reached has, for each column, the last item that its text has come to.
		reached = make([]int, f.end)
	)
	for i, value := range items {
		clear(item[f.first:])
		fillItem(f, value, item, lists+1)
		for column := f.first; column < f.end; column++ {
			if text := item[column].text; text != "" {
				joined[column].WriteString(strings.Repeat(separator, i-reached[column]))
				joined[column].WriteString(lineBreaks.Replace(text))
				reached[column] = i
			}
		}
	}
	for column := f.first; column < f.end; column++ {
		cells[column] = outputCell{text: joined[column].String(), kind: listCell}
	}
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")
