package encryption

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	one = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
	two = "+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/+/8="
)

func ringOf(t *testing.T, text string) Keyring {
	t.Helper()
	ring, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return ring
}

func TestKeysAreReadAsPeopleWriteThem(t *testing.T) {
	want := ringOf(t, one+","+two).IDs()
	for _, text := range []string{
		one + "\n" + two + "\n",
		"\ufeff" + one + "\r\n\r\n" + two + "\r\n",
		"# new\n" + one + " # since May\n" + two,
		" " + one + " , " + two + "," + one + ",",
		strings.TrimSuffix(one, "=") + "," + strings.NewReplacer("+", "-", "/", "_").Replace(two),
	} {
		if got := ringOf(t, text).IDs(); len(got) != 2 || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, want %v", text, got, want)
		}
	}
}

func TestABadKeyIsNamedAndNotRepeated(t *testing.T) {
	for text, want := range map[string]string{
		"\n# none\n":             "holds no key",
		one + ",hunter2!":        "key 2 is not base64",
		one[:24]:                 "key 1 has 18 bytes",
		strings.Repeat("ab", 32): "key 1 has 48 bytes",
		"\xff\xfeA\x00A\x00":     "not UTF-8",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), text[len(text)-6:]) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFormattingShowsNoKey(t *testing.T) {
	type holder struct{ private Keyring }
	if text := fmt.Sprintf("%v %+v %#v", holder{ringOf(t, one)}, holder{ringOf(t, one)}, ringOf(t, one)); strings.Contains(text, "[]byte") || strings.Contains(text, "1 2 3") {
		t.Error(text)
	}
}

func TestAnEnvelopeOpensOnlyAsItWasSealed(t *testing.T) {
	ring, data := ringOf(t, one), []byte("secret")
	envelope := Seal(ring, Payload, data)
	if got, err := Open(ringOf(t, two+","+one), Payload, envelope); err != nil || !bytes.Equal(got, data) {
		t.Errorf("after a rotation: got %q, %v", got, err)
	}
	if bytes.Equal(envelope, Seal(ring, Payload, data)) {
		t.Error("equal payloads look alike")
	}
	if _, err := Open(ringOf(t, two), Payload, envelope); !errors.Is(err, ErrMissingKey) || !strings.Contains(err.Error(), string(ring.IDs()[0])) {
		t.Errorf("with another key: %v", err)
	}
	if _, err := Open(ring, Event, envelope); !errors.Is(err, ErrDamaged) {
		t.Errorf("for another purpose: %v", err)
	}
	if _, err := Open(ring, Payload, slices.Concat([]byte{Format + 1}, envelope[1:])); !errors.Is(err, ErrNewerFormat) {
		t.Errorf("of a newer build: %v", err)
	}
	for i := range envelope {
		changed := slices.Clone(envelope)
		changed[i] ^= 1
		for _, bad := range [][]byte{changed, envelope[:i]} {
			if got, err := Open(ring, Payload, bad); err == nil {
				t.Errorf("damage at byte %d gave %q", i, got)
			}
		}
	}
}

// Stored data depends on these values.
func TestTheFormatStaysAsItIs(t *testing.T) {
	key := ringOf(t, one).keys[0]
	digest := sha256.Sum256([]byte("abc"))
	name := key.Mask(digest)
	got := fmt.Sprint(key.ID(), " ", hex.EncodeToString(name[:]), " ", hex.EncodeToString(key.SealBlob(digest, []byte("abc"))))
	const want = "d0fab3f2 c5b8810b30f58b89aa98af306baae3ce2a0bb48bebba21c85bb0d5f546366946 01d0fab3f22abfbfb50aa6e09db54ab1087bd3bdde538e7c2fe179c1aa911d2867a4392cf16e685063cf9919ea46aef9"
	if got != want || key.Unmask(name) != digest {
		t.Errorf("got %s", got)
	}
}
