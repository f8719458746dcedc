package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/conversation"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

type turnWorld struct {
	*testing.T
	vault blob.KeyedVault
}

func newTurnWorld(t *testing.T) turnWorld {
	return turnWorld{T: t, vault: must(blob.Open(t.Context(), t.TempDir(), "test", encryption.Keyring{}))}
}

func store[T any](w turnWorld, value T) string {
	return must(w.vault.For("r").Put(w.Context(), must(json.Marshal(value))))
}

func (w turnWorld) storeMessage(previous string, role effect.Role, text string) string {
	return store(w, conversation.Link{Link: effect.Link{Previous: previous, Message: effect.Message{Role: role, Content: text}}})
}

// decode returns what the translator adds to a value, having checked that the value is still there.
func decode[T any](w turnWorld, value T) (added turnText) {
	w.Helper()
	body := must(protojson.Marshal(must(converter.GetDefaultDataConverter().ToPayloads(value))))
	response := httptest.NewRecorder()
	must(Translator(w.vault, encryption.Keyring{})).ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/decode", bytes.NewReader(body)))
	var answer commonpb.Payloads
	if err := protojson.Unmarshal(response.Body.Bytes(), &answer); err != nil {
		w.Fatalf("%v: %s", err, response.Body)
	}
	var kept T
	if err := json.Unmarshal(answer.GetPayloads()[0].GetData(), &kept); err != nil || !reflect.DeepEqual(kept, value) {
		w.Errorf("%+v has become %+v (%v)", value, kept, err)
	}
	_ = json.Unmarshal(answer.GetPayloads()[0].GetData(), &added) // Not every value is an object.
	return added
}

func promptText(text turnText) string {
	var lines []string
	for _, message := range text.Prompt {
		lines = append(lines, fmt.Sprintf("%s:%.20s%.30s", message.From, message.Text, message.Missing))
	}
	return strings.Join(lines, "|")
}

func (w turnWorld) storedTurn() api.ModelTurnInput {
	in := api.ModelTurnInput{Step: api.Step{Number: 2, Fingerprint: "f"}, Run: "r"}
	in.StoredMessages = w.storeMessage(w.storeMessage("", effect.System, "Be brief."), effect.User, "Tides?")
	in.StoredToolset = store(w, api.Toolset{Instructions: "Use tools.", Tools: []effect.Tool{{Name: "look"}}})
	in.New = []effect.Message{{Role: effect.User, Content: "Now.", Note: "Finish."}}
	return in
}

func TestAPromptIsShownAsTheModelReadIt(t *testing.T) {
	const whole = "instructions:Use tools.|system:Be brief.|user:Tides?|user:Now.\n\nFinish."
	w := newTurnWorld(t)
	in := w.storedTurn()
	deferred := api.StoredCall{Run: "r", Request: store(w, in)}
	for name, text := range map[string]turnText{"live": decode(w, in), "deferred": decode(w, deferred)} {
		if got := promptText(text); got != whole || len(text.StoredTools) != 1 {
			t.Errorf("%s: got %q, and the tools %+v", name, got, text.StoredTools)
		}
	}
	in.WithoutSystem = true
	if got := promptText(decode(w, in)); got != strings.Replace(whole, "system:Be brief.|", "", 1) {
		t.Errorf("without system messages: %q", got)
	}
}

func TestAPromptSaysWhatIsMissingOfIt(t *testing.T) {
	w := newTurnWorld(t)
	in := api.ModelTurnInput{Step: api.Step{Number: 2, Fingerprint: "f"}, Run: "r"}
	in.StoredMessages = w.storeMessage(blob.Hash([]byte("lost")), effect.User, "Tides?")
	if got := promptText(decode(w, in)); !strings.HasPrefix(got, ":the blob store has lost data") || !strings.HasSuffix(got, "|user:Tides?") {
		t.Errorf("got %q", got)
	}
	reader := &turnReader{vault: w.vault, readBytes: mostTextBytes}
	if text, _ := reader.textOf(t.Context(), turnPayload{ModelTurnInput: in}); text.Prompt[0].Missing != errTooLong.Error() || len(text.Prompt) != 2 {
		t.Errorf("at the limit: %+v", text)
	}
}

func TestAReplysArgumentsAreShownAsJSONIfTheyAre(t *testing.T) {
	reply := &effect.Reply{Content: "Here.", Calls: []effect.Call{{Name: "finish", Arguments: `{"R":"a"}`}, {Name: "look", Arguments: `{"In":`}}}
	text := decode(newTurnWorld(t), api.ModelOutcome{StepOutcome: api.StepOutcome{Fingerprint: "f"}, Reply: reply})
	const want = `{"text":"Here.","calls":[{"tool":"finish","arguments":{"R":"a"}},{"tool":"look","arguments":"{\"In\":"}]}`
	if got := string(must(json.Marshal(text.Response))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOtherPayloadsStayAsTheyAre(t *testing.T) {
	w := newTurnWorld(t)
	ofEarlierBuild := w.storedTurn()
	ofEarlierBuild.Run = ""
	for i, text := range []turnText{
		decode(w, ofEarlierBuild), decode(w, "text"), decode(w, struct{}{}), decode(w, api.Step{Number: 1, Fingerprint: "f"}), decode(w, api.RowResult{Run: "r"}),
	} {
		if !reflect.DeepEqual(text, turnText{}) {
			t.Errorf("payload %d got %+v", i, text)
		}
	}
}
