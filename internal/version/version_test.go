package version

import (
	"runtime/debug"
	"testing"
)

func TestDescribe(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}
	clean := debug.BuildSetting{Key: "vcs.modified", Value: "false"}
	changed := debug.BuildSetting{Key: "vcs.modified", Value: "true"}
	for _, test := range []struct {
		release, module string
		settings        []debug.BuildSetting
		want            string
	}{
		{release: "v2", module: "v1.0.0", settings: []debug.BuildSetting{commit, clean}, want: "v2 (commit 0123456789ab, go1.26.8)"},
		{module: "v1.0.0", want: "v1.0.0 (commit unknown, go1.26.8)"},
		{module: "(devel)", settings: []debug.BuildSetting{commit, changed}, want: "devel (commit 0123456789ab with changes, go1.26.8)"},
		{want: "devel (commit unknown, go1.26.8)"},
	} {
		info := &debug.BuildInfo{GoVersion: "go1.26.8", Main: debug.Module{Version: test.module}, Settings: test.settings}
		if got := describe(test.release, info); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
