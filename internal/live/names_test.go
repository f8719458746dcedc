package live

import "testing"

// Workers and watchers of other builds read these in the stream.
func TestPinnedHeaders(t *testing.T) {
	for want, got := range map[string]string{"Dml-Through": throughHeader, "Dml-Format": formatHeader} {
		if got != want {
			t.Errorf("the header %s has become %s", want, got)
		}
	}
}
