package api

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/internal/clip"
)

// Job says what a run is part of, how it is found, and who hears of it.
type Job struct {
	Labels []string `json:"labels,omitempty"`
	// Notify is the address of a webhook, and NotifyLink says what the link in its notices allows.
	Notify     string     `json:"notify,omitempty"`
	NotifyLink NoticeLink `json:"notifyLink,omitempty"`
	Schedule   string     `json:"schedule,omitempty"`
	// Changes asks the last notice to say what differs from the schedule's earlier firings. It has what is known before the start.
	Changes *Changes `json:"changes,omitempty"`
	// SheetNotes are those on a schedule's sheet that nobody has been shown.
	SheetNotes []string `json:"sheetNotes,omitempty"`
	// Batch is the one that the run reports to, as its Row, counted from 1.
	Batch string `json:"batch,omitempty"`
	Row   int    `json:"row,omitempty"`
	// IsWatched says that the batch hears from Temporal when the run completes, until it sends ReportEndSignal or the run reports.
	IsWatched bool `json:"watched,omitempty"`
	// Metered says that the batch has a budget. Without a Grant of it, the run asks the batch before each model call.
	Metered bool   `json:"metered,omitempty"`
	Grant   *Grant `json:"grant,omitempty"`
	// NeedsPrices says that this budget is one of cost.
	NeedsPrices bool `json:"needsPrices,omitempty"`
}

// WithoutFiring returns the job for a fork, whose notices are not to speak for the schedule.
func (j Job) WithoutFiring() Job {
	j.Changes = nil
	j.SheetNotes = nil
	return j
}

// Standalone returns the job of a copy that is no part of a batch or schedule.
func (j Job) Standalone() Job {
	return Job{Labels: j.Labels, Notify: j.Notify, NotifyLink: j.NotifyLink}
}

// ForForkOf returns the job without its webhook if the origin is a firing, so that a fork does not post to those who follow the schedule.
func (j Job) ForForkOf(origin string) Job {
	if _, isFired := FiringOf(origin); isFired {
		j.Notify = ""
		j.NotifyLink = ""
	}
	return j
}

func (j Job) check() error {
	// Temporal takes 2 KiB for one search attribute.
	const mostLabels, longestLabel = 16, 100
	if len(j.Labels) > mostLabels {
		return fmt.Errorf("a run may have %d labels", mostLabels)
	}
	for _, label := range j.Labels {
		if label == "" || len(label) > longestLabel || !utf8.ValidString(label) || strings.ContainsFunc(label, unicode.IsControl) {
			return fmt.Errorf("a label is one line of 1 to %d bytes, which %q is not", longestLabel, clip.Text(label, longestLabel))
		}
	}
	if address, err := url.Parse(j.Notify); j.Notify != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("the address to notify must start with https:// or http://")
	}
	return j.NotifyLink.check()
}
