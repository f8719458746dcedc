package effect

// Caching says which starts of a conversation other requests have too, so that a provider is asked to keep only what will be
// read. It is a forecast: no fingerprint or result depends on it.
type Caching struct {
	// Fixed is what comes from the skill alone, and is the same whatever it is given.
	Fixed Prefix `json:"fixed,omitzero"`
	// Repeats says that other rows, items or rounds of a loop make this call too.
	Repeats bool `json:"repeats,omitempty"`
	// Shared is the number of messages that those items or rounds have in common.
	Shared int `json:"shared,omitempty"`
	// Memory has the numbers of messages that earlier or later tasks begin with, the most useful first.
	Memory []int `json:"memory,omitempty"`
	// IsLastTurn says that the task is allowed no turn after this one, or that a worker expects none.
	IsLastTurn bool `json:"lastTurn,omitempty"`
}

// Prefix is a conversation's first Messages, and so many Bytes of the next.
type Prefix struct {
	Messages int `json:"messages,omitempty"`
	Bytes    int `json:"bytes,omitempty"`
}
