package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

// partialCall is a tool call as far as it has come, or one piece of it.
type partialCall struct {
	index     int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

// addToCalls trusts neither index nor id alone: providers give all calls one index or one id, or each piece a new one, or none.
func addToCalls(calls []*partialCall, piece partialCall) []*partialCall {
	call := ownerOf(calls, piece)
	if call == nil {
		return append(calls, &piece)
	}
	if bytes.HasPrefix(piece.arguments, []byte("{")) && isObject(call.arguments) {
		switch {
		case bytes.Equal(call.arguments, piece.arguments):
			// The closing frame says it all again, which must not run the tool twice.
			call.arguments = nil
		case piece.name == "" && string(call.arguments) == "{}":
			// The first frame only held the place.
			call.arguments = nil
		default:
			piece.name = cmp.Or(piece.name, call.name)
			return append(calls, &piece)
		}
	}
	call.id = cmp.Or(call.id, piece.id)
	call.name = cmp.Or(call.name, piece.name)
	call.arguments = append(call.arguments, piece.arguments...)
	if piece.extra != nil {
		call.extra = piece.extra
	}
	return calls
}

// ownerOf returns the call that a piece belongs to, or nil if it starts one.
func ownerOf(calls []*partialCall, piece partialCall) *partialCall {
	latest := func(fits func(*partialCall) bool) *partialCall {
		for _, call := range slices.Backward(calls) {
			if fits(call) {
				return call
			}
		}
		return nil
	}
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	call := latest(func(c *partialCall) bool {
		return c.index == piece.index && agree(c.id, piece.id) && agree(c.name, piece.name)
	})
	if call != nil || piece.name != "" {
		return call
	}
	return cmp.Or(
		latest(func(c *partialCall) bool { return piece.id != "" && c.id == piece.id }),
		latest(func(c *partialCall) bool { return c.index == piece.index && len(piece.arguments) > 0 }),
		latest(func(*partialCall) bool { return piece.id == "" }),
	)
}
