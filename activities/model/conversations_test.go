package model

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

func newConversations(t *testing.T) *Conversations {
	t.Helper()
	vault, err := blob.Open(t.Context(), t.TempDir(), "test", encryption.Keyring{})
	if err != nil {
		t.Fatal(err)
	}
	return &Conversations{Vault: vault}
}

func messagesOf(texts ...string) (messages []effect.Message) {
	for _, text := range texts {
		messages = append(messages, effect.Message{Role: effect.User, Content: text})
	}
	return messages
}

func storeTurn(t *testing.T, c *Conversations, turn api.Turn) api.StoredPrefix {
	t.Helper()
	prefix, err := c.StoreTurn(t.Context(), "run", turn)
	if err != nil {
		t.Fatal(err)
	}
	return prefix
}

var longText = strings.Repeat("x", inlineBytes)

func TestShortMessagesAndANewToolsetStayInline(t *testing.T) {
	turn := api.Turn{New: messagesOf("a", "b"), Toolset: api.Toolset{Instructions: "Use tools."}}
	if got := storeTurn(t, newConversations(t), turn); got != (api.StoredPrefix{}) {
		t.Errorf("stored %+v", got)
	}
}

func TestAnotherWorkerLoadsWhatWasStored(t *testing.T) {
	c := newConversations(t)
	toolset := api.Toolset{Instructions: "Use tools."}
	first := storeTurn(t, c, api.Turn{New: messagesOf("a", "b", longText, "c")})
	second := storeTurn(t, c, api.Turn{StoredPrefix: first, New: messagesOf(longText), Toolset: toolset, ToolsetRepeats: true})

	other := &Conversations{Vault: c.Vault}
	messages, loaded, err := other.load(t.Context(), "run", api.Turn{StoredPrefix: second, New: messagesOf("d")})
	if err != nil || !reflect.DeepEqual(messages, messagesOf("a", "b", longText, "c", longText, "d")) || !reflect.DeepEqual(loaded, toolset) {
		t.Errorf("got %.20v, %+v, %v", messages, loaded, err)
	}
}

func TestConversationsShareALongMessage(t *testing.T) {
	c := newConversations(t)
	storeTurn(t, c, api.Turn{New: messagesOf(longText, "a", "b")})
	storeTurn(t, c, api.Turn{New: messagesOf(longText, "c", "d")})
	if hashes, err := c.Vault.List(t.Context(), "run"); len(hashes) != 3 {
		t.Errorf("got %d blobs (%v), want one for the long message and one for each ending", len(hashes), err)
	}
}

func TestTheCacheServesOnlyTheRunThatStored(t *testing.T) {
	c := newConversations(t)
	turn := api.Turn{StoredPrefix: storeTurn(t, c, api.Turn{New: messagesOf(longText)})}
	if err := c.Vault.Delete(t.Context(), "run"); err != nil {
		t.Fatal(err)
	}
	if _, _, err := c.load(t.Context(), "run", turn); err != nil {
		t.Errorf("the run read the store: %v", err)
	}
	if _, _, err := c.load(t.Context(), "other", turn); !errors.Is(err, blob.ErrLost) {
		t.Errorf("another run got %v", err)
	}
}

func TestTheCacheDropsWhatIsNotUsed(t *testing.T) {
	var cache blobCache
	used := cacheKey{hash: "used"}
	unused := cacheKey{hash: "unused"}
	cache.add(used, []byte("a"))
	cache.add(unused, []byte("b"))
	large := make([]byte, generationBytes/4)
	for _, hash := range strings.Fields("1 2 3 4 5 6 7 8") {
		cache.add(cacheKey{hash: hash}, large)
		if cache.get(used) == nil {
			t.Fatalf("a blob in use was dropped for blob %s", hash)
		}
	}
	if cache.get(unused) != nil {
		t.Error("a blob that is not used outlasted two generations")
	}
}
