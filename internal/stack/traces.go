package stack

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/durableclause/durableclause/activities/provider"
)

const dumpsFile = "dumps.json"

// dumpFolders are all that the folder's stacks have dumped model calls to.
type dumpFolders []string

// RecordDump remembers a folder for the dump of model calls, and that of the last stack, so that WipeTraces finds them once the dump is off.
func (o *Ownership) RecordDump(dir string) error {
	path := o.folder.file(dumpsFile)
	known, _ := readJSON[dumpFolders](path) // There are none at first.
	last, _ := o.folder.lastInfo()
	all := known
	for _, dir := range []string{last.Settings.DumpDir, dir} {
		if dir != "" && !slices.Contains(all, dir) {
			all = append(all, dir)
		}
	}
	if len(all) == len(known) {
		return nil
	}
	return writeJSON(path, all)
}

// WipeTraces removes deleted runs from the stack's logs and from the dumps of model calls.
func (f Folder) WipeTraces(deletions []Deletion) error {
	deletedAt := map[string]time.Time{}
	names := map[string]bool{}
	for _, deletion := range deletions {
		deletedAt[deletion.ID] = deletion.Time
		names[deletion.ID] = true
		names[deletion.History] = true
	}
	failures := errors.Join(wipeLog(f.Log(), names), wipeLog(f.Log()+oldLogSuffix, names))
	dumps, _ := readJSON[dumpFolders](f.file(dumpsFile)) // There are none unless the dump has been on.
	for _, dir := range dumps {
		failures = errors.Join(failures, provider.RemoveDumps(dir, deletedAt))
	}
	return failures
}

// logSubject finds the run or history that a line is about: in the worker's text or JSON, or in the JSON of Temporal's server.
var logSubject = regexp.MustCompile(`(?:\b(?:run|history)=|"(?:run|history|wf-id|wf-run-id)":)("(?:[^"\\]|\\.)+"|[^\s"]+)`)

func isAbout(line []byte, names map[string]bool) bool {
	for _, found := range logSubject.FindAllSubmatch(line, -1) {
		name := string(found[1])
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		if names[name] {
			return true
		}
	}
	return false
}

// wipeLog changes the file in place, since the stack has it open.
func wipeLog(path string, names map[string]bool) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(text) {
		if !isAbout(line, names) {
			kept = append(kept, line...)
		}
	}
	if len(kept) == len(text) {
		return nil
	}
	loggedSince, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	if err := file.Truncate(0); err != nil {
		return err
	}
	_, err = file.Write(append(kept, loggedSince...))
	return err
}
