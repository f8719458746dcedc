package workspace

import "io/fs"

// A tree keeps two things of a mode: whether a file is executable, and whether a file or folder is private.

const groupAndOthers fs.FileMode = 0o077

func isPrivate(info fs.FileInfo) bool {
	return kindOf(info) != symlink && info.Mode()&groupAndOthers == 0
}

// widestMode is what a new file or folder of a person's gets, less their umask.
func (e entry) widestMode() fs.FileMode {
	mode := fs.ModePerm
	if e.kind == plainFile {
		mode = 0o666
	}
	if e.private {
		mode &^= groupAndOthers
	}
	return mode
}

// workerMode is the same on every worker, whatever its umask and whatever else a command set before.
func (e entry) workerMode() fs.FileMode { return e.widestMode() &^ 0o022 }

func (c change) makesPrivate() bool { return c.before != nil && !c.before.private && c.after.private }

// modeFor keeps the person's permissions, but for the run changing the executable bit or making the file private.
// What is private stays so: a command that replaces a file, as in sort f > g; mv g f, does not mean to publish it.
func modeFor(c change, existing fs.FileInfo) fs.FileMode {
	if existing == nil || !existing.Mode().IsRegular() {
		return c.after.widestMode()
	}
	mode := existing.Mode().Perm()
	if c.makesPrivate() {
		mode &^= groupAndOthers
	}
	switch {
	case c.before == nil || c.before.kind == c.after.kind:
		return mode
	case c.after.kind == executableFile:
		return mode | mode&0o444>>2
	default:
		return mode &^ 0o111
	}
}
