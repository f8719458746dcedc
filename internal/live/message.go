package live

import (
	"encoding/json"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// body is what a message holds: an event, or its heading with the whole of it encrypted.
type body struct {
	event.Event
	Encrypted []byte `json:"encrypted,omitempty"`
}

// headingOf returns what tells a reader to look the event up in the journal.
func headingOf(e event.Event) event.Event {
	return event.Event{Run: e.Run, Type: e.Type, Time: e.Time, Seq: e.Seq, Step: e.Step, Attempt: e.Attempt, Truncated: true}
}

func (b *Bus) encode(e event.Event) ([]byte, error) {
	data, err := json.Marshal(e)
	if err == nil && b.options.Keys.Encrypts() {
		data, err = json.Marshal(body{Event: headingOf(e), Encrypted: encryption.Seal(b.options.Keys, encryption.Event, data)})
	}
	if int64(len(data)) > b.conn.MaxPayload()-headerRoom {
		return json.Marshal(headingOf(e))
	}
	return data, err
}

// decode gives only the heading of an event that it cannot decrypt.
func (b *Bus) decode(data []byte) (e event.Event, err error) {
	var message body
	if err := json.Unmarshal(data, &message); err != nil || message.Encrypted == nil {
		return message.Event, err
	}
	data, err = encryption.Open(b.options.Keys, encryption.Event, message.Encrypted)
	if err != nil {
		return message.Event, nil
	}
	err = json.Unmarshal(data, &e)
	return e, err
}
