package storage

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// key is an encryption key with its id.
type key struct{ text, id string }

func newKey(w *e2e.World) key {
	text := strings.TrimSpace(w.Dcctl("keys", "new").Exits(0).Stdout)
	ring, err := durableclause.ParseEncryptionKeys(text)
	w.Must(err)
	return key{text: text, id: string(ring.IDs()[0])}
}

func keysVariable(keys ...key) string {
	var texts []string
	for _, k := range keys {
		texts = append(texts, k.text)
	}
	return "DCCTL_ENCRYPTION_KEYS=" + strings.Join(texts, ",")
}

// holds also finds text inside base64, at any of its three alignments.
func holds(data []byte, text string) bool {
	forms := []string{text}
	for skip := range 3 {
		whole := text[skip : skip+(len(text)-skip)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole)), base64.URLEncoding.EncodeToString([]byte(whole)))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(data, []byte(form)) })
}

// bytesUnder joins the names and contents of the files that a pattern names, or that lie below those.
func bytesUnder(w *e2e.World, folder, pattern string) (all []byte) {
	tree := os.DirFS(folder)
	roots, err := fs.Glob(tree, pattern)
	w.Must(err)
	for _, root := range roots {
		w.Must(fs.WalkDir(tree, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(tree, path)
			all = append(append(all, path...), data...)
			return err
		}))
	}
	return all
}

func bytesInBucket(w *e2e.World, location string, env []string) (all []byte) {
	values := map[string]string{}
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	bucket, _, _ := strings.Cut(strings.TrimPrefix(location, "s3://"), "/")
	client := s3.New(s3.Options{
		BaseEndpoint: new(values["AWS_ENDPOINT_URL"]), UsePathStyle: true, Region: values["AWS_REGION"],
		Credentials: credentials.NewStaticCredentialsProvider(values["AWS_ACCESS_KEY_ID"], values["AWS_SECRET_ACCESS_KEY"], ""),
	})
	for pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &bucket}); pages.HasMorePages(); {
		page, err := pages.NextPage(w.Context())
		w.Must(err)
		for _, listed := range page.Contents {
			object, err := client.GetObject(w.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: listed.Key})
			w.Must(err)
			data, err := io.ReadAll(object.Body)
			w.Must(err)
			w.Must(object.Body.Close())
			all = append(append(all, *listed.Key...), data...)
		}
	}
	return all
}

var markedPlaces = []string{"prompt", "argument", "completion", "command", "output", "approval", "question", "reply", "file", "failure", "provider", "row", "schedule"}

// leaveMarkers puts marker-PLACE through every way that text has into a store.
func leaveMarkers(w *e2e.World, marker string) (runs []string) {
	marked := func(text string) string { return strings.ReplaceAll(text, "MARK", marker) }
	w.Model.Use(modeltest.InTurn(
		modeltest.Fail(503, "", marked("MARK-provider is overloaded"), "Retry-After", "0"),
		modeltest.Finish(marked(`"Text":"MARK-completion"`)),
	))
	w.WriteFile("files/notes.txt", marked("MARK-file"))
	id := w.Start(marked(`agent_main(Argument) :-
		task("MARK-prompt {Argument}. Store it in Text.", string(Text)), output(Text),
		exec(bash(command: "echo MARK-command >/dev/null; printf %s-%s MARK output"), Ran), get_dict(stdout, Ran, Printed),
		input("MARK-question?", Reply), answer("{Printed} {Reply}").`), marked("MARK-argument"), "--workspace", "files")
	w.Pending(id, "req-1")
	w.Dcctl("approve", id, "--reason", marked("MARK-approval")).Exits(0)
	w.Pending(id, "req-2")
	w.Dcctl("reply", id, marked("MARK-reply")).Exits(0)
	w.Dcctl("result", id).Prints(marked("MARK-output MARK-reply"))
	events := w.Events(id)
	e2e.Equal(w, "the output that a watcher sees", e2e.Contents(events, event.Output), marked("MARK-completion"))
	e2e.Equal(w, "a watcher sees what only NATS has", strings.Contains(e2e.Contents(events, event.Retry), marked("MARK-provider")), true)

	failing := w.Start(marked(`agent_main :- throw("MARK-failure").`))
	w.Dcctl("result", failing).Exits(1, marked("MARK-failure"))

	const echo = `agent_main(Text) :- answer(Text).`
	batch := durableclause.NewID("batch")
	w.Batch(batch, echo, marked("Text\nMARK-row\n")).Exits(0)
	e2e.Equal(w, "the row's answer", w.BatchColumn(batch, "answer"), marked("MARK-row"))

	name := durableclause.NewID("daily")
	w.Dcctl("schedule", "create", name, w.Skill(echo), marked("MARK-schedule"), "--every=24h").Exits(0)
	fired := w.Fire(name)
	w.Dcctl("result", fired).Prints(marked("MARK-schedule"))
	return []string{id, failing, fired}
}

func TestNothingIsStoredInTheClear(t *testing.T) {
	w := e2e.NewWorld(t)
	location, aws := s3test.Start(t)
	const hidden, shown = "hidden-7c1f9e2ab4", "shown-d03b58e6a1"
	secret := newKey(w)
	for marker, keys := range map[string]string{hidden: keysVariable(secret), shown: keysVariable()} {
		team := w.AsCluster(fmt.Sprint("queue-", len(keys))).With(aws...).With("DCCTL_BLOBS="+location, keys)
		worker := team.StartWorker()
		for _, run := range leaveMarkers(team, marker) {
			w.RequireWhole(w.Published(w.Stack().NATS, run))
		}
		worker.Stop()
	}
	w.Dcctl("down").Exits(0)

	data := stack.FolderIn(w.Home)
	stores := map[string][]byte{
		"the database": bytesUnder(w, string(data), filepath.Base(data.Database())+"*"),
		"the bucket":   bytesInBucket(w, location, aws),
		"the stream":   bytesUnder(w, data.Events(), "*"),
	}
	var everything []byte
	for name, stored := range stores {
		e2e.Equal(w, name+" has the marker of the encrypted runs", holds(stored, hidden), false)
		e2e.Equal(w, name+" has the hash of an encrypted run's file", holds(stored, blob.Hash([]byte(hidden+"-file"))), false)
		e2e.Equal(w, name+" has the key", holds(stored, secret.text), false)
		e2e.Equal(w, name+" has the prompt of the plain run", holds(stored, shown+"-prompt"), true)
		everything = append(everything, stored...)
	}
	for _, place := range markedPlaces {
		e2e.Equal(w, "the search finds the plain run's "+place, holds(everything, shown+"-"+place), true)
	}
	e2e.Equal(w, "the search finds the hash of the plain run's file", holds(everything, blob.Hash([]byte(shown+"-file"))), true)
}

// uses returns a line of 'keys list'.
func uses(w *e2e.World, id string) (use durableclause.KeyUse) {
	w.Helper()
	var lines []struct {
		ID string
		durableclause.KeyUse
	}
	w.Must(json.Unmarshal([]byte(w.Dcctl("keys", "list", "--json").Exits(0).Stdout), &lines))
	for _, line := range lines {
		if line.ID == id {
			return line.KeyUse
		}
	}
	return use
}

func untilTrouble(w *e2e.World, id, words string) {
	w.Helper()
	run := w.Client().Run(id)
	w.Until("the run to say "+words, func() bool {
		trouble, err := run.Trouble(w.Context())
		open, _ := run.IsOpen(w.Context())
		if err != nil || !open {
			w.Fatalf("the run has ended, or cannot be asked: %v", err)
		}
		return strings.Contains(trouble, words)
	})
}

func TestTurningEncryptionOnAndRotatingTheKey(t *testing.T) {
	w := e2e.NewWorld(t)
	older, newer := newKey(w), newKey(w)
	long := strings.Repeat("long ", 1000)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
	const skill = `agent_main(Long) :- task("{Long}. Store it in Text.", string(Text)), input("One?", A), input("Two?", B), input("Three?", C), answer("{Text} {A} {B} {C}").`
	id := w.Start(skill, long)
	w.Pending(id, "req-1")
	w.Dcctl("schedule", "create", "daily", w.Skill(`agent_main :- exists_file("absent").`), "--cron=0 7 * * 1", "--time-zone=Asia/Kolkata", "--paused").Exits(0)
	schedule := w.Dcctl("schedule", "show", "daily", "--json").Exits(0).Stdout

	// The file is named from the shell's folder, which is not the stack's.
	first := w.With("DCCTL_ENCRYPTION_KEYS_FILE=" + w.WriteFile("keys", "\ufeff# ours\r\n"+older.text+"\r\n"))
	first.Dcctl("reply", id, "a").Exits(2, "has no key for encryption", older.id, "dcctl up --restart")
	first.Dcctl("up", "--restart").Exits(0)
	first.Dcctl("reply", id, "a").Exits(0)
	first.Pending(id, "req-2")
	first.Dcctl("keys", "reencrypt").Exits(0, "schedules 1")
	e2e.Equal(w, "the schedule", first.Dcctl("schedule", "show", "daily", "--json").Exits(0).Stdout, schedule)
	// Temporal hands this failure, under the old key, to the schedule's next firing.
	failed := first.Fire("daily")
	first.Dcctl("result", failed).Exits(1)
	first.Dcctl("delete", failed).Exits(0)
	e2e.Equal(w, "plain blobs", uses(first, "").Blobs, 0)

	w.Subtest("a shell without the key is told so, and can still list", func(w *e2e.World) {
		for _, args := range [][]string{{"show", id}, {"watch", id}, {"reply", id, "x"}, {"steps", id}, {"schedule", "show", "daily"}} {
			w.Dcctl(args...).Exits(2, "encrypted with the key "+older.id, "DCCTL_ENCRYPTION_KEYS")
		}
		w.Dcctl("submit", w.Skill(`agent_main.`)).Exits(2, older.id, "this shell has no key")
		w.RequireMentions("the list", w.Dcctl("list", "--json").Column("id"), id)
	})

	w.Subtest("a stack with a wrong key holds the run up", func(w *e2e.World) {
		wrong := w.With(keysVariable(newer))
		wrong.Dcctl("up", "--restart").Exits(0, "last encrypted with the key "+older.id)
		w.Must(w.Client().Temporal().SignalWorkflow(w.Context(), id, "", "input", map[string]string{"id": "req-2", "text": "b"}))
		untilTrouble(w, id, "encrypted with the key "+older.id)
	})

	both := w.With(keysVariable(newer, older))
	both.Dcctl("up", "--restart").Exits(0)
	w.Until("the run to go on", func() bool { return strings.Contains(both.Dcctl("show", id).Stdout, "Three?") })
	both.Dcctl("reply", id, "c").Exits(0)
	both.Dcctl("result", id).Prints("thought a b c")
	e2e.Equal(w, "the model's calls", w.ModelCalls(), 1)
	w.Until("the list to have the run's end", func() bool { return uses(both, older.id).Ended == 1 })
	if use := uses(both, older.id); use.Schedules != 1 || use.Blobs == 0 {
		t.Errorf("the old key has only %+v", use)
	}
	both.Dcctl("keys", "reencrypt").Exits(0)
	e2e.Equal(w, "what needs the old key after reencrypt", uses(both, older.id), durableclause.KeyUse{Ended: 1})
	e2e.Equal(w, "the transcript has the prompt", strings.Contains(both.Dcctl("transcript", id).Exits(0).Stdout, "long long"), true)
	both.Dcctl("delete", id).Exits(0)
	w.Until("the old key to be free", func() bool {
		return strings.Contains(both.Dcctl("keys", "list").Exits(0).Stderr, "Nothing needs the key "+older.id)
	})
	last := w.With(keysVariable(newer))
	last.Dcctl("up", "--restart").Exits(0)
	last.Dcctl("schedule", "update", "daily", w.Skill(`agent_main :- answer(fired).`)).Exits(0)
	last.Dcctl("result", last.Fire("daily")).Prints("fired")
}

func TestCallsWaitForAWorkerWithTheKey(t *testing.T) {
	w := e2e.NewWorld(t)
	older, newer := newKey(w), newKey(w)
	w.Model.Use(func(modeltest.Request) http.HandlerFunc { return modeltest.Finish(`"Text":"thought"`) })
	team := w.AsCluster("rolling").With(keysVariable(newer, older))
	team.StartWorker("DCCTL_ROLES=workflows")

	id := team.Start(`agent_main :- task("Think. Store it in Text.", string(Text)), exec(bash(command: "printf ran"), Ran), get_dict(stdout, Ran, Out), answer("{Text} {Out}").`)
	behind := team.StartWorker("DCCTL_ROLES=model,tools", keysVariable(older))
	untilTrouble(w, id, "encrypted with the key "+newer.id)
	behind.Stop()
	// In a rolling update, workers that encrypt with either key work together.
	midway := team.StartWorker("DCCTL_ROLES=model,tools", keysVariable(older, newer))
	team.Pending(id, "req-1")
	midway.Stop()

	// An approved command has one attempt, which a worker that cannot read it must not use up.
	keyless := team.StartWorker("DCCTL_ROLES=tools", keysVariable())
	team.Dcctl("approve", id).Exits(0)
	untilTrouble(w, id, "its reader has no key")
	keyless.Stop()
	team.StartWorker("DCCTL_ROLES=tools")
	team.Dcctl("result", id).Prints("thought ran")
	e2e.Equal(w, "the model's calls", w.ModelCalls(), 1)
}

func TestABlobUnderAnotherKeyIsNotLost(t *testing.T) {
	w := e2e.NewWorld(t)
	secret, newer := newKey(w), newKey(w)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
	team := w.AsCluster("moved")
	team.StartWorker("DCCTL_ROLES=workflows", keysVariable(secret, newer))
	first := team.StartWorker("DCCTL_ROLES=model", keysVariable(secret))
	keyed := team.With(keysVariable(secret, newer))
	id := keyed.Start(`agent_main :- task("One. Store it in Text. ` + strings.Repeat("Long enough for a blob. ", 30) + `", string(Text)),
		input("Well?", _), task("Two."), answer(Text).`)
	keyed.Pending(id, "req-1")
	first.Stop()
	// This worker can read its tasks, but not the blobs once they have moved.
	behind := team.StartWorker("DCCTL_ROLES=model", keysVariable(secret))
	team.With(keysVariable(newer, secret)).Dcctl("keys", "reencrypt").Exits(0)
	keyed.Dcctl("reply", id, "go").Exits(0)
	untilTrouble(w, id, "a worker cannot read it: the data is encrypted with the key "+newer.id)
	behind.Stop()
	team.StartWorker("DCCTL_ROLES=model", keysVariable(secret, newer))
	keyed.Dcctl("result", id).Prints("thought")
}
