package dml

import "testing"

func FuzzReadRewriting(f *testing.F) {
	for _, answer := range []string{"skip", `{"summary":"s","keep_last_messages":-1}`, `{"messages":[{"role":"user"}]}`, rewriteHeading + "\r\nkeep_last_messages=3\r\nsummary:\r\ns"} {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		r, err := parseCompactorAnswer(answer)
		if err == nil && (r.Keep < 0 || r.Keep > maxKeptMessages || !r.skips() && r.Summary == "" && len(r.Messages) == 0) {
			t.Fatalf("%q would erase a conversation: %+v", answer, r)
		}
	})
}
