package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/clip"
)

// This file writes numbers, times and messages for people.

func count[N int | int64](number N) string {
	return message.NewPrinter(language.English).Sprint(number)
}

func plural(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return count(number) + " " + noun
}

// cost is empty if no model was called.
func cost(used api.Tally) string {
	if used.Tokens == 0 && used.Cost == 0 {
		return ""
	}
	return used.CostText()
}

func duration(d time.Duration) string {
	const day = 24 * time.Hour
	both := func(large, small time.Duration, largeUnit, smallUnit string) string {
		text := fmt.Sprintf("%d %s %d %s", d/large, largeUnit, d%large/small, smallUnit)
		return strings.TrimSuffix(text, " 0 "+smallUnit)
	}
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return strings.Replace(fmt.Sprintf("%.1f s", d.Seconds()), ".0 ", " ", 1)
	case d < time.Hour:
		return both(time.Minute, time.Second, "min", "s")
	case d < day:
		return both(time.Hour, time.Minute, "h", "min")
	}
	return both(day, time.Hour, "d", "h")
}

// moment returns an element that the script rewrites in the browser's own time zone.
func moment(t time.Time) template.HTML {
	t = t.UTC()
	return template.HTML(fmt.Sprintf(`<time datetime="%s">%s</time>`, t.Format(time.RFC3339), t.Format("2 Jan 2006 15:04 UTC")))
}

func size(bytes int64) string {
	switch {
	case bytes < 1000:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1000_000:
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// sentence gives a message a capital letter and a full stop.
func sentence(text string) string {
	first, width := utf8.DecodeRuneInString(text)
	if width == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[width:], ".") + "."
}

// reason returns the part of a run's error that says most in a line. For a goal that failed, that is why it did.
func reason(failure string) string {
	const longest = 200
	if _, why, ok := strings.Cut(failure, "\nbecause "); ok {
		failure = why
	}
	return clip.Text(failure, longest)
}

// isWebAddress reports whether text from a run may be a link. A relative one would lead into the console.
func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
