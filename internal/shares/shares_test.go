package shares

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// world is a store in a folder, with a directory and a clock that a test sets.
type world struct {
	*testing.T
	Store
	folder string
	now    time.Time
	// ids and batches hold what Identify and BatchOfRow find.
	ids, batches map[string]remote.Identity
	outage       error
	questions    int
}

func newWorld(t *testing.T) *world {
	batch := remote.Identity{FirstHistory: "h2", IsBatch: true}
	w := &world{
		T:       t,
		folder:  t.TempDir(),
		now:     time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		ids:     map[string]remote.Identity{"run": {FirstHistory: "h1"}, "b": batch},
		batches: map[string]remote.Identity{"b@1": batch, "b@2": {FirstHistory: "of an earlier b", IsBatch: true}, "run@1": {FirstHistory: "h1"}},
	}
	w.Store = Store{Directory: w, Console: "https://c.test", Now: func() time.Time { return w.now }}
	w.useKeys()
	return w
}

func (w *world) useKeys(keys ...string) blob.KeyedVault {
	var ring encryption.Keyring
	var err error
	if keys != nil {
		ring, err = encryption.Parse(strings.Join(keys, ","))
	}
	vault, openErr := blob.Open(w.Context(), w.folder, "default", ring)
	if err := errors.Join(err, openErr); err != nil {
		w.Fatal(err)
	}
	w.Vault = vault
	return vault
}

func (w *world) find(in map[string]remote.Identity, id string) (remote.Identity, error) {
	w.questions++
	identity, isKnown := in[id]
	if w.outage == nil && !isKnown {
		return identity, remote.ErrNotFound
	}
	return identity, w.outage
}

func (w *world) Identify(_ context.Context, id string) (remote.Identity, error) {
	return w.find(w.ids, id)
}

func (w *world) BatchOfRow(_ context.Context, id string) (remote.Identity, error) {
	return w.find(w.batches, id)
}

func (w *world) make(id string, options Options) Share {
	w.Helper()
	share, err := w.Make(w.Context(), id, options)
	if err != nil {
		w.Fatal(err)
	}
	return share
}

func (w *world) opens(token string, want error) {
	w.Helper()
	if _, err := w.Open(w.Context(), token); !errors.Is(err, want) {
		w.Errorf("opening %s: got %v, want %v", token, err, want)
	}
}

func TestALinkWorksUntilItExpires(t *testing.T) {
	w := newWorld(t)
	hour := w.make("run", Options{For: time.Hour})
	week := w.make("run", Options{})
	if hour.Name == week.Name || hour.Settles || !regexp.MustCompile(`^https://c\.test/s/[a-z2-7]+/$`).MatchString(hour.Link) {
		t.Errorf("got %+v and %+v", hour, week)
	}
	w.now = w.now.Add(time.Hour - time.Second)
	w.opens(hour.Token, nil)
	w.now = w.now.Add(time.Second)
	w.opens(hour.Token, ErrExpired)
	w.opens(week.Token, nil)
	w.now = w.now.Add(7*24*time.Hour - time.Hour)
	w.opens(week.Token, ErrExpired)

	if _, err := w.Make(t.Context(), "run", Options{For: -time.Hour}); !errors.Is(err, refuse.ErrRefused) {
		t.Errorf("a link for a negative time: %v", err)
	}
}

func TestAnAlteredTokenIsInvalidAndCostsTemporalNothing(t *testing.T) {
	w := newWorld(t)
	token := w.make("run", Options{}).Token
	w.questions = 0
	for i := range len(token) {
		for _, other := range []string{"", "a", "b", "7", "A", "/", "\n" + token[i:i+1]} {
			if altered := token[:i] + other + token[i+1:]; altered != token {
				w.opens(altered, ErrInvalid)
			}
		}
		w.opens(token[:i], ErrInvalid)
	}
	w.opens(token+"a", ErrInvalid)
	if w.questions > 0 {
		t.Errorf("Temporal was asked %d times", w.questions)
	}
}

func TestALinkEndsWithItsRunThoughTheMarkerStays(t *testing.T) {
	w := newWorld(t)
	token := w.make("run", Options{}).Token
	w.outage = remote.ErrUnreachable
	w.opens(token, remote.ErrUnreachable)
	w.outage = nil
	delete(w.ids, "run")
	w.opens(token, ErrInvalid)
	w.ids["run"] = remote.Identity{FirstHistory: "of a later run"}
	w.opens(token, ErrInvalid)
}

func TestRevokingEndsTheLinksOfOneID(t *testing.T) {
	w := newWorld(t)
	first := w.make("run", Options{})
	second := w.make("run", Options{Settles: true})
	other := w.make("b", Options{})
	if err := w.Revoke(t.Context(), "run"); err != nil {
		t.Fatal(err)
	}
	w.opens(first.Token, ErrInvalid)
	w.opens(second.Token, ErrInvalid)
	w.opens(other.Token, nil)
}

func TestWhatALinkCovers(t *testing.T) {
	w := newWorld(t)
	for id, want := range map[string]string{"run": "run", "b": "b b@1"} {
		share := w.make(id, Options{})
		var covered []string
		for _, other := range []string{"", "run", "run@1", "b", "b@1", "b@2", "b@3", "bb@1"} {
			isCovered, err := w.Covers(t.Context(), share, other)
			if err != nil {
				t.Fatal(err)
			}
			if isCovered {
				covered = append(covered, other)
			}
		}
		if got := strings.Join(covered, " "); got != want {
			t.Errorf("the link to %s covers %q, want %q", id, got, want)
		}
	}
}

func TestALinkSurvivesANewKey(t *testing.T) {
	w := newWorld(t)
	old := encryption.NewKey()
	current := encryption.NewKey()
	w.useKeys(old)
	token := w.make("run", Options{}).Token
	if moved, _, err := w.useKeys(current, old).Reencrypt(t.Context()); moved != 1 || err != nil {
		t.Fatalf("moved %d blobs: %v", moved, err)
	}
	w.useKeys(current)
	w.opens(token, nil)
}

func TestTheStoreDoesNotHoldTheToken(t *testing.T) {
	w := newWorld(t)
	token := w.make("run", Options{}).Token
	files := 0
	err := fs.WalkDir(os.DirFS(w.folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files++
		data, err := fs.ReadFile(os.DirFS(w.folder), path)
		if strings.Contains(path, token) || bytes.Contains(data, []byte(token)) {
			t.Errorf("%s has the token", path)
		}
		return err
	})
	if err != nil || files != 1 {
		t.Errorf("looked at %d files: %v", files, err)
	}
}

func FuzzATokenHasOneSpelling(f *testing.F) {
	f.Add(encodeToken(heading{Version: tokenVersion, Settles: true, Expires: 1 << 31}, "run @1"))
	f.Add(encodeToken(heading{Version: tokenVersion}, "run\nlinks"))
	f.Add("")
	f.Fuzz(func(t *testing.T, token string) {
		share, isToken := parseToken(token)
		if isToken && (share.Token != token || !remote.MayExist(share.ID)) {
			t.Errorf("%q was read as %+v", token, share)
		}
	})
}

func TestRevokingABatchsLinksEndsThoseToItsRows(t *testing.T) {
	w := newWorld(t)
	w.ids["b@1"] = remote.Identity{FirstHistory: "h3"}
	for revoked, ofBatch := range map[string]error{"b@1": nil, "b": ErrInvalid} {
		batch := w.make("b", Options{})
		row := w.make("b@1", Options{})
		w.opens(row.Token, nil)
		if err := w.Revoke(t.Context(), revoked); err != nil {
			t.Fatal(err)
		}
		w.opens(row.Token, ErrInvalid)
		w.opens(batch.Token, ofBatch)
	}
}
