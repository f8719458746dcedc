package research

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// This file has the facts that the pages are written from, and that answers are checked against.

// firm is the company of a row, counted from 0.
type firm int

type pageKind string

const (
	homePage      pageKind = "home"
	investorsPage pageKind = "investors"
	newsPage      pageKind = "news"
	reportPage    pageKind = "report"
)

// seedOf returns 32 bytes that no other words give.
func seedOf(words string) string {
	sum := sha256.Sum256([]byte(words))
	return string(sum[:])
}

// draw returns a number below a limit, which is always the same for the same words.
func draw(words string, limit int) int {
	return int(binary.BigEndian.Uint32([]byte(seedOf(words)))>>1) % limit
}

func (f firm) draw(what string, limit int) int { return draw(f.name()+" "+what, limit) }

func (f firm) name() string { return fmt.Sprintf("Firm %d Ltd", f+1) }

func (f firm) hasPDF() bool { return f%5 == 0 }

func (f firm) path(kind pageKind) string { return fmt.Sprintf("/%d/%s", f, kind) }

// revision counts the changes to a page up to a week. Each week, each page has one chance in ten.
func (f firm) revision(kind pageKind, week int) (changes int) {
	for past := range week {
		if f.draw(fmt.Sprint(kind, " changes ", past), 10) == 0 {
			changes++
		}
	}
	return changes
}

// revenue is restated each time that the report changes.
func (f firm) revenue(week int) int {
	return 20 + f.draw("revenue", 900) + f.revision(reportPage, week)
}

func (f firm) fullTimeStaff() int { return 50 + f.draw("staff", 5000) }

func (f firm) headCount() int { return f.fullTimeStaff() + 1 + f.draw("part-time staff", 200) }

// newsItems is how many the news page shows.
const newsItems = 8

// headlines returns the latest first. Each change to the page adds one, and every third is an appointment.
func (f firm) headlines(week int) (headlines []string) {
	latest := newsItems + f.draw("news", 30) + f.revision(newsPage, week)
	for number := latest; number > latest-newsItems; number-- {
		event := "wins a contract in"
		if number%3 == 0 {
			event = "appoints a director for"
		}
		headlines = append(headlines, fmt.Sprintf("%s %s region %d", f.name(), event, number))
	}
	return headlines
}

// The sentences of a report that state its figures.
const (
	revenueSentence   = "The revenue of the group was %d million in the year."
	headCountSentence = "The group employed %d people at the end of the year."
	fullTimeSentence  = "That comes to %d full-time equivalents."
)
