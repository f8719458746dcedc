// Package retryafter reads how long a server asks a client to wait.
package retryafter

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Parse reads the value of a Retry-After header, which is a date or a number of seconds.
// It returns zero for a value that is missing, malformed or in the past.
func Parse(value string) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date).Round(time.Second), 0)
	}
	return Seconds(value)
}

// Seconds reads a number of seconds, which may have a fraction. It returns zero for anything but a positive number.
func Seconds(value string) time.Duration {
	seconds, _ := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if seconds <= 0 || math.IsNaN(seconds) {
		return 0
	}
	// The limit keeps the duration from overflowing.
	return time.Duration(min(seconds, math.MaxUint32) * float64(time.Second))
}
