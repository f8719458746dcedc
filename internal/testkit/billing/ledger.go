package billing

import (
	"slices"
	"strings"
)

// Outcome says what became of a request.
type Outcome string

// The outcomes. Only the first costs anything.
const (
	Billed    Outcome = "billed"
	Waiting   Outcome = "waiting"
	Invalid   Outcome = "invalid"
	Failed    Outcome = "failed"
	Expired   Outcome = "expired"
	Cancelled Outcome = "cancelled"
)

// Entry is one submission of a request: a live call, or a line of a job that was accepted.
type Entry struct {
	Conversation
	// Key is the same for requests with the same model, tools and messages, live or in a job.
	Key string
	// Attempt is 1 for the first entry with its key.
	Attempt int
	Outcome Outcome
	Failure *Failure
	Usage   Usage
	// Cost is in dollars.
	Cost float64

	pieces []piece
}

func (e *Entry) fail(outcome Outcome, failure *Failure) {
	e.Outcome = outcome
	e.Failure = failure
}

// Ledger is a list of entries, in the order in which they were submitted.
type Ledger []Entry

// Ledger returns the entries so far.
func (s *Server) Ledger() Ledger {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	ledger := make(Ledger, len(s.entries))
	for i, entry := range s.entries {
		ledger[i] = *entry
	}
	return ledger
}

func (s *Server) record(p *prompt, failure *Failure) *Entry {
	entry := &Entry{Conversation: p.Conversation, Key: digest(p.Model, p.content), Outcome: Waiting}
	if failure != nil {
		entry.Key = digest(string(p.Body))
		entry.fail(Invalid, failure)
	}
	s.attempts[entry.Key]++
	entry.Attempt = s.attempts[entry.Key]
	s.entries = append(s.entries, entry)
	return entry
}

// Where returns the entries that pass a test.
func (l Ledger) Where(passes func(Entry) bool) Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(e Entry) bool { return !passes(e) })
}

// With returns the entries that have an outcome.
func (l Ledger) With(outcome Outcome) Ledger {
	return l.Where(func(e Entry) bool { return e.Outcome == outcome })
}

// Mistakes returns the invalid entries, but for live ones that were told to use the Responses API. At an address
// that is not OpenAI's, a client can learn that in no other way.
func (l Ledger) Mistakes() Ledger {
	return l.With(Invalid).Where(func(e Entry) bool { return e.Job != "" || !strings.Contains(e.Failure.Message, string(Responses)) })
}

// Live returns the entries that were in no job.
func (l Ledger) Live() Ledger {
	return l.Where(func(e Entry) bool { return e.Job == "" })
}

// Counts returns how many entries each distinct request has, by its key.
func (l Ledger) Counts() map[string]int {
	counts := map[string]int{}
	for _, entry := range l {
		counts[entry.Key]++
	}
	return counts
}

// Repeats returns how many entries repeat another: submissions, or purchases if it is called on With(Billed).
func (l Ledger) Repeats() int { return len(l) - len(l.Counts()) }

// Cost returns the bill in dollars.
func (l Ledger) Cost() (dollars float64) {
	for _, entry := range l {
		dollars += entry.Cost
	}
	return dollars
}

// Usage returns the sum of the entries' tokens.
func (l Ledger) Usage() (sum Usage) {
	for _, entry := range l {
		sum.Add(entry.Usage)
	}
	return sum
}
