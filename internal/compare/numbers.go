package compare

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// RowNumbers are rows of a batch, in rising order.
type RowNumbers []int

// String returns them as ranges, such as 2,4-9.
func (rows RowNumbers) String() string {
	var text []byte
	for i, row := range rows {
		followsLast := i > 0 && rows[i-1] == row-1
		switch {
		case followsLast && i+1 < len(rows) && rows[i+1] == row+1:
			continue
		case followsLast:
			text = append(text, '-')
		case i > 0:
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(row), 10)
	}
	return string(text)
}

// MarshalJSON writes a list even if there are none.
func (rows RowNumbers) MarshalJSON() ([]byte, error) { return json.Marshal(append([]int{}, rows...)) }

// ParseRowNumbers reads numbers and ranges such as 4-9, of a batch that has so many rows.
func ParseRowNumbers(ranges []string, count int) (rows RowNumbers, err error) {
	isNamed := make([]bool, count+1)
	for _, text := range ranges {
		from, to, isRange := strings.Cut(text, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		switch {
		case firstErr != nil || lastErr != nil || first > last:
			return nil, fmt.Errorf("%q is neither a row's number nor a range such as 4-9", text)
		case first < 1 || last > count:
			return nil, fmt.Errorf("%s is not among the batch's rows, which are 1-%d", text, count)
		}
		for row := first; row <= last; row++ {
			isNamed[row] = true
		}
	}
	for row := range isNamed {
		if isNamed[row] {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
