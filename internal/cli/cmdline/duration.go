package cmdline

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a flag for a duration that may also be in days, as 7d is.
type Duration time.Duration

// Type names it in the help.
func (d *Duration) Type() string { return "duration" }

func (d *Duration) String() string {
	const day = 24 * time.Hour
	switch length := time.Duration(*d); {
	case length == 0:
		return "0"
	case length%day == 0:
		return fmt.Sprint(int64(length/day), "d")
	}
	return strings.Replace(strings.Replace(time.Duration(*d).String(), "m0s", "m", 1), "h0m", "h", 1)
}

// Set takes what time.ParseDuration does, or whole days.
func (d *Duration) Set(text string) error {
	length, err := time.ParseDuration(text)
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		length = time.Duration(days) * 24 * time.Hour
	}
	*d = Duration(length)
	if err != nil || length < 0 {
		return errors.New("write it as 30s, 15m, 1h30m or 7d")
	}
	return nil
}
