package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

type numberFormat struct {
	meaning meaning
	code    string
}

// numberFormats turns a workbook's numbers into text. A format tells what a number is, but never rounds it.
type numberFormats struct {
	byStyle  []numberFormat
	from1904 bool
	// scratch is where excelize, which formats only cells, lays out identifiers.
	scratch       *excelize.File
	scratchStyles map[string]int
}

func newNumberFormats(file *excelize.File) *numberFormats {
	properties := file.WorkBook.WorkbookPr
	n := &numberFormats{from1904: properties != nil && properties.Date1904, scratchStyles: map[string]int{}}
	if file.Styles == nil || file.Styles.CellXfs == nil {
		return n
	}
	custom := map[int]numberFormat{}
	if file.Styles.NumFmts != nil {
		for _, format := range file.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = numberFormat{meaning: meaningOfCode(format.FormatCode), code: format.FormatCode}
		}
	}
	for _, style := range file.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		format, ok := custom[id]
		if !ok {
			format.meaning = meaningOfBuiltIn(id)
		}
		n.byStyle = append(n.byStyle, format)
	}
	return n
}

func (n *numberFormats) close() {
	if n.scratch != nil {
		n.scratch.Close()
	}
}

func (n *numberFormats) text(stored string, style int) string {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	var format numberFormat
	if 0 <= style && style < len(n.byStyle) {
		format = n.byStyle[style]
	}
	const lastDay = 2_958_465 // of the year 9999
	isTime := 0 <= number && number < lastDay+1
	switch {
	case format.meaning == percentage:
		return decimal("", number*100) + "%"
	case format.meaning == identifier && number == math.Trunc(number) && 0 <= number && number < 1e15:
		if shown, err := n.layOut(number, format.code); err == nil {
			return clean(shown)
		}
	case isTime && (format.meaning == clock || format.meaning == date && number < 1 && !n.from1904):
		seconds := int64(math.Round(number * secondsInDay))
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	case isTime && format.meaning == date:
		return n.isoDate(number)
	}
	return decimal(stored, number)
}

const secondsInDay = 24 * 60 * 60

// isoDate takes at least one day, or any time from 1904.
func (n *numberFormats) isoDate(days float64) string {
	// excelize gets only whole days, since it would round the time to seconds.
	midnight, _ := excelize.ExcelDateToTime(math.Floor(days), n.from1904) // It refuses only negative days.
	milliseconds := int64(math.Round(days*secondsInDay*1000)) - int64(days)*secondsInDay*1000
	moment := midnight.Add(time.Duration(milliseconds) * time.Millisecond)
	return strings.TrimSuffix(moment.Format("2006-01-02T15:04:05.999"), "T00:00:00")
}

func (n *numberFormats) layOut(number float64, code string) (string, error) {
	const sheet, cell = "Sheet1", "A1"
	if n.scratch == nil {
		n.scratch = excelize.NewFile()
	}
	style, known := n.scratchStyles[code]
	if !known {
		var err error
		style, err = n.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code})
		if err != nil {
			return "", err
		}
		n.scratchStyles[code] = style
	}
	if err := n.scratch.SetCellInt(sheet, cell, int64(number)); err != nil {
		return "", err
	}
	if err := n.scratch.SetCellStyle(sheet, cell, cell, style); err != nil {
		return "", err
	}
	return n.scratch.GetCellValue(sheet, cell)
}

var wholeNumber = regexp.MustCompile(`^-?\d+$`)

// decimal writes a number without an exponent. A whole one keeps the digits that are stored; others
// keep the 15 that a spreadsheet shows, so that 0.1+0.2 is 0.3.
func decimal(stored string, number float64) string {
	if wholeNumber.MatchString(stored) {
		return stored
	}
	if number != math.Trunc(number) {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
