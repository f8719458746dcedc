package main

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
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// key is an encryption key with its id.
type key struct{ text, id string }

func (w *world) newKey() key {
	text := strings.TrimSpace(w.dcctl("keys", "new").exits(0).stdout)
	ring, err := durableclause.ParseEncryptionKeys(text)
	w.must(err)
	return key{text, string(ring.IDs()[0])}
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
func (w *world) bytesUnder(folder, pattern string) (all []byte) {
	tree := os.DirFS(folder)
	roots, err := fs.Glob(tree, pattern)
	w.must(err)
	for _, root := range roots {
		w.must(fs.WalkDir(tree, root, func(path string, entry fs.DirEntry, err error) error {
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

func (w *world) bytesInBucket(location string, env []string) (all []byte) {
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
		w.must(err)
		for _, listed := range page.Contents {
			object, err := client.GetObject(w.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: listed.Key})
			w.must(err)
			data, err := io.ReadAll(object.Body)
			w.must(err)
			w.must(object.Body.Close())
			all = append(append(all, *listed.Key...), data...)
		}
	}
	return all
}

var markedPlaces = []string{"prompt", "argument", "completion", "command", "output", "approval", "question", "reply", "file", "failure", "provider", "row", "schedule"}

// leaveMarkers puts marker-PLACE through every way that text has into a store.
func (w *world) leaveMarkers(marker string) (runs []string) {
	marked := func(text string) string { return strings.ReplaceAll(text, "MARK", marker) }
	w.model.Use(modeltest.InTurn(
		modeltest.Fail(503, "", marked("MARK-provider is overloaded"), "Retry-After", "0"),
		modeltest.Finish(marked(`"Text":"MARK-completion"`)),
	))
	w.file("files/notes.txt", marked("MARK-file"))
	id := w.start(marked(`agent_main(Argument) :-
		task("MARK-prompt {Argument}. Store it in Text.", string(Text)), output(Text),
		exec(bash(command: "echo MARK-command >/dev/null; printf %s-%s MARK output"), Ran), get_dict(stdout, Ran, Printed),
		input("MARK-question?", Reply), answer("{Printed} {Reply}").`), marked("MARK-argument"), "--workspace", "files")
	w.pending(id, "req-1")
	w.dcctl("approve", id, "--reason", marked("MARK-approval")).exits(0)
	w.pending(id, "req-2")
	w.dcctl("reply", id, marked("MARK-reply")).exits(0)
	w.dcctl("result", id).prints(marked("MARK-output MARK-reply"))
	events := w.events(id)
	equal(w, "the output that a watcher sees", contents(events, event.Output), marked("MARK-completion"))
	equal(w, "a watcher sees what only NATS has", strings.Contains(contents(events, event.Retry), marked("MARK-provider")), true)

	failing := w.start(marked(`agent_main :- throw("MARK-failure").`))
	w.dcctl("result", failing).exits(1, marked("MARK-failure"))

	const echo = `agent_main(Text) :- answer(Text).`
	batch := durableclause.NewID("batch")
	w.batch(batch, echo, marked("Text\nMARK-row\n")).exits(0)
	equal(w, "the row's answer", w.results(batch, "answer"), marked("MARK-row"))

	name := durableclause.NewID("daily")
	w.dcctl("schedule", "create", name, w.skill(echo), marked("MARK-schedule"), "--every=24h").exits(0)
	fired := w.fire(name)
	w.dcctl("result", fired).prints(marked("MARK-schedule"))
	return []string{id, failing, fired}
}

func TestNothingIsStoredInTheClear(t *testing.T) {
	w := newWorld(t)
	location, aws := s3test.Start(t)
	const hidden, shown = "hidden-7c1f9e2ab4", "shown-d03b58e6a1"
	secret := w.newKey()
	for marker, keys := range map[string]string{hidden: keysVariable(secret), shown: keysVariable()} {
		team := w.fleet(fmt.Sprint("queue-", len(keys))).with(aws...).with("DCCTL_BLOBS="+location, keys)
		worker := team.join()
		for _, run := range team.leaveMarkers(marker) {
			w.requireWhole(w.published(w.stack().NATS, run))
		}
		worker.stop()
	}
	w.dcctl("down").exits(0)

	data := stack.FolderIn(w.home)
	stores := map[string][]byte{
		"the database": w.bytesUnder(string(data), filepath.Base(data.Database())+"*"),
		"the bucket":   w.bytesInBucket(location, aws),
		"the stream":   w.bytesUnder(data.Events(), "*"),
	}
	var everything []byte
	for name, stored := range stores {
		equal(w, name+" has the marker of the encrypted runs", holds(stored, hidden), false)
		equal(w, name+" has the hash of an encrypted run's file", holds(stored, blob.Hash([]byte(hidden+"-file"))), false)
		equal(w, name+" has the key", holds(stored, secret.text), false)
		equal(w, name+" has the prompt of the plain run", holds(stored, shown+"-prompt"), true)
		everything = append(everything, stored...)
	}
	for _, place := range markedPlaces {
		equal(w, "the search finds the plain run's "+place, holds(everything, shown+"-"+place), true)
	}
	equal(w, "the search finds the hash of the plain run's file", holds(everything, blob.Hash([]byte(shown+"-file"))), true)
}

// uses returns a line of 'keys list'.
func (w *world) uses(id string) (use durableclause.KeyUse) {
	w.Helper()
	var lines []struct {
		ID string
		durableclause.KeyUse
	}
	w.must(json.Unmarshal([]byte(w.dcctl("keys", "list", "--json").exits(0).stdout), &lines))
	for _, line := range lines {
		if line.ID == id {
			return line.KeyUse
		}
	}
	return use
}

func (w *world) untilTrouble(id, words string) {
	w.Helper()
	run := w.client().Run(id)
	w.until("the run to say "+words, func() bool {
		trouble, err := run.Trouble(w.Context())
		open, _ := run.IsOpen(w.Context())
		if err != nil || !open {
			w.Fatalf("the run has ended, or cannot be asked: %v", err)
		}
		return strings.Contains(trouble, words)
	})
}

func TestTurningEncryptionOnAndRotatingTheKey(t *testing.T) {
	w := newWorld(t)
	older, newer := w.newKey(), w.newKey()
	long := strings.Repeat("long ", 1000)
	w.model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
	const skill = `agent_main(Long) :- task("{Long}. Store it in Text.", string(Text)), input("One?", A), input("Two?", B), input("Three?", C), answer("{Text} {A} {B} {C}").`
	id := w.start(skill, long)
	w.pending(id, "req-1")
	w.dcctl("schedule", "create", "daily", w.skill(`agent_main :- exists_file("absent").`), "--cron=0 7 * * 1", "--time-zone=Asia/Kolkata", "--paused").exits(0)
	schedule := w.dcctl("schedule", "show", "daily", "--json").exits(0).stdout

	// The file is named from the shell's folder, which is not the stack's.
	first := w.with("DCCTL_ENCRYPTION_KEYS_FILE=" + w.file("keys", "\ufeff# ours\r\n"+older.text+"\r\n"))
	first.dcctl("reply", id, "a").exits(2, "has no key for encryption", older.id, "dcctl up --restart")
	first.dcctl("up", "--restart").exits(0)
	first.dcctl("reply", id, "a").exits(0)
	first.pending(id, "req-2")
	first.dcctl("keys", "reencrypt").exits(0, "schedules 1")
	equal(w, "the schedule", first.dcctl("schedule", "show", "daily", "--json").exits(0).stdout, schedule)
	// Temporal hands this failure, under the old key, to the schedule's next firing.
	failed := first.fire("daily")
	first.dcctl("result", failed).exits(1)
	first.dcctl("delete", failed).exits(0)
	equal(w, "plain blobs", first.uses("").Blobs, 0)

	w.run("a shell without the key is told so, and can still list", func(w *world) {
		for _, args := range [][]string{{"show", id}, {"watch", id}, {"reply", id, "x"}, {"steps", id}, {"schedule", "show", "daily"}} {
			w.dcctl(args...).exits(2, "encrypted with the key "+older.id, "DCCTL_ENCRYPTION_KEYS")
		}
		w.dcctl("submit", w.skill(`agent_main.`)).exits(2, older.id, "this shell has no key")
		w.requireMentions("the list", w.dcctl("list", "--json").column("id"), id)
	})

	w.run("a stack with a wrong key holds the run up", func(w *world) {
		wrong := w.with(keysVariable(newer))
		wrong.dcctl("up", "--restart").exits(0, "last encrypted with the key "+older.id)
		w.must(w.client().Temporal().SignalWorkflow(w.Context(), id, "", "input", map[string]string{"id": "req-2", "text": "b"}))
		w.untilTrouble(id, "encrypted with the key "+older.id)
	})

	both := w.with(keysVariable(newer, older))
	both.dcctl("up", "--restart").exits(0)
	w.until("the run to go on", func() bool { return strings.Contains(both.dcctl("show", id).stdout, "Three?") })
	both.dcctl("reply", id, "c").exits(0)
	both.dcctl("result", id).prints("thought a b c")
	equal(w, "the model's calls", w.calls(), 1)
	w.until("the list to have the run's end", func() bool { return both.uses(older.id).Ended == 1 })
	if use := both.uses(older.id); use.Schedules != 1 || use.Blobs == 0 {
		t.Errorf("the old key has only %+v", use)
	}
	both.dcctl("keys", "reencrypt").exits(0)
	equal(w, "what needs the old key after reencrypt", both.uses(older.id), durableclause.KeyUse{Ended: 1})
	equal(w, "the transcript has the prompt", strings.Contains(both.dcctl("transcript", id).exits(0).stdout, "long long"), true)
	both.dcctl("delete", id).exits(0)
	w.until("the old key to be free", func() bool {
		return strings.Contains(both.dcctl("keys", "list").exits(0).stderr, "Nothing needs the key "+older.id)
	})
	last := w.with(keysVariable(newer))
	last.dcctl("up", "--restart").exits(0)
	last.dcctl("schedule", "update", "daily", w.skill(`agent_main :- answer(fired).`)).exits(0)
	last.dcctl("result", last.fire("daily")).prints("fired")
}

func TestCallsWaitForAWorkerWithTheKey(t *testing.T) {
	w := newWorld(t)
	older, newer := w.newKey(), w.newKey()
	w.model.Use(func(modeltest.Request) http.HandlerFunc { return modeltest.Finish(`"Text":"thought"`) })
	team := w.fleet("rolling").with(keysVariable(newer, older))
	team.join("DCCTL_ROLES=workflows")

	id := team.start(`agent_main :- task("Think. Store it in Text.", string(Text)), exec(bash(command: "printf ran"), Ran), get_dict(stdout, Ran, Out), answer("{Text} {Out}").`)
	behind := team.join("DCCTL_ROLES=model,tools", keysVariable(older))
	w.untilTrouble(id, "encrypted with the key "+newer.id)
	behind.stop()
	// In a rolling update, workers that encrypt with either key work together.
	midway := team.join("DCCTL_ROLES=model,tools", keysVariable(older, newer))
	team.pending(id, "req-1")
	midway.stop()

	// An approved command has one attempt, which a worker that cannot read it must not use up.
	keyless := team.join("DCCTL_ROLES=tools", keysVariable())
	team.dcctl("approve", id).exits(0)
	w.untilTrouble(id, "its reader has no key")
	keyless.stop()
	team.join("DCCTL_ROLES=tools")
	team.dcctl("result", id).prints("thought ran")
	equal(w, "the model's calls", w.calls(), 1)
}

func TestABlobUnderAnotherKeyIsNotLost(t *testing.T) {
	w := newWorld(t)
	secret, newer := w.newKey(), w.newKey()
	w.model.Use(modeltest.Always(modeltest.Finish(`"Text":"thought"`)))
	team := w.fleet("moved")
	team.join("DCCTL_ROLES=workflows", keysVariable(secret, newer))
	first := team.join("DCCTL_ROLES=model", keysVariable(secret))
	keyed := team.with(keysVariable(secret, newer))
	id := keyed.start(`agent_main :- task("One. Store it in Text. ` + strings.Repeat("Long enough for a blob. ", 30) + `", string(Text)),
		input("Well?", _), task("Two."), answer(Text).`)
	keyed.pending(id, "req-1")
	first.stop()
	// This worker can read its tasks, but not the blobs once they have moved.
	behind := team.join("DCCTL_ROLES=model", keysVariable(secret))
	team.with(keysVariable(newer, secret)).dcctl("keys", "reencrypt").exits(0)
	keyed.dcctl("reply", id, "go").exits(0)
	w.untilTrouble(id, "a worker cannot read it: the data is encrypted with the key "+newer.id)
	behind.stop()
	team.join("DCCTL_ROLES=model", keysVariable(secret, newer))
	keyed.dcctl("result", id).prints("thought")
}
