// Package version says which build of dcctl this is.
package version

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// release is the release's name. The Taskfile and the Dockerfile set it with the linker's -X flag.
var release string

// String returns the version, the commit and the Go version, as in "v1.2.0 (commit 0123456789ab, go1.26.8)".
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return describe(release, info)
}

func describe(release string, info *debug.BuildInfo) string {
	version := cmp.Or(release, info.Main.Version)
	if version == "" || version == "(devel)" {
		version = "devel"
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	// Go records no commit for a build outside a git checkout, such as the image's.
	commit := fmt.Sprintf("%.12s", cmp.Or(settings["vcs.revision"], "unknown"))
	if settings["vcs.modified"] == "true" {
		commit += " with changes"
	}
	return fmt.Sprintf("%s (commit %s, %s)", version, commit, info.GoVersion)
}
