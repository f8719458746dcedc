package sheet

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

const (
	resultsSheet = "Results"
	columnWidth  = 20
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15
)

func writeWorkbook(out io.Writer, l layout) error {
	file := excelize.NewFile()
	defer file.Close()
	stream, bold, err := startSheet(file, len(l.header))
	if err != nil {
		return err
	}
	line := 0
	for row := range l.rows() {
		line++
		values := make([]any, len(row))
		for i, cell := range row {
			values[i] = sheetValue(cell)
			if line == 1 {
				values[i] = excelize.Cell{StyleID: bold, Value: values[i]}
			}
		}
		if err := stream.SetRow("A"+strconv.Itoa(line), values); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return file.Write(out)
}

// startSheet prepares a sheet whose header stays in view.
func startSheet(file *excelize.File, columns int) (stream *excelize.StreamWriter, bold int, err error) {
	err = file.SetSheetName(file.GetSheetName(0), resultsSheet)
	if err != nil {
		return nil, 0, err
	}
	bold, err = file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, 0, err
	}
	stream, err = file.NewStreamWriter(resultsSheet)
	if err != nil {
		return nil, 0, err
	}
	err = stream.SetColWidth(1, columns, columnWidth)
	if err != nil {
		return nil, 0, err
	}
	return stream, bold, stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

// sheetValue returns nil, a float64 or a string, for excelize. A string is stored as text, whatever it starts with.
func sheetValue(cell outputCell) any {
	if cell.text == "" {
		return nil
	}
	digits := len(strings.Replace(strings.TrimLeft(cell.text, "-0."), ".", "", 1))
	if cell.isNumber && digits <= exactDigits {
		if number, err := strconv.ParseFloat(cell.text, 64); err == nil {
			return number
		}
	}
	return fitCell(visible(cell.text))
}

// fitCell cuts text that is too long for a cell, and says so at its end. The limit is in UTF-16 units.
func fitCell(text string) string {
	if len(text) <= excelize.TotalCellChars {
		return text
	}
	notice := fmt.Sprintf(" [cut from %d characters; the jsonl and csv results have them all]", utf8.RuneCountInString(text))
	units := 0
	end := 0
	for at, r := range text {
		if units <= excelize.TotalCellChars-len(notice) {
			end = at
		}
		units += utf16.RuneLen(r)
		if units > excelize.TotalCellChars {
			return text[:end] + notice
		}
	}
	return text
}
