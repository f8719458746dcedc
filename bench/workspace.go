package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// measureWorkspace times steps from inside a run, where the cost of capturing and first unpacking the folder is over.
func measureWorkspace(r *testbed) []row {
	const files, fileBytes, steps = 10_000, 20_000, 20
	for i := range files {
		r.file(fmt.Sprintf("large/%d/%d.txt", i%100, i), randomText(fileBytes))
	}
	r.file("small/0/0.txt", strings.Repeat("x", fileBytes))
	skill := r.file("change.dml", fmt.Sprintf(`
		change :- exec(bash("date +%%N >> 0/0.txt"), R), R.exitCode =:= 0.
		agent_main :- change, change, input("Go?", _),
			get_time(Start), forall(between(1, %d, _), change), get_time(End), Each is (End - Start) / %[1]d, answer(Each).`, steps))
	measure := func(folder string) (seconds, storedKB float64) {
		id := r.dcctl("submit", skill, "--workspace", folder, "--allow", "bash", "--detach").output
		waitFor(func() bool { return strings.Contains(r.dcctl("show", id).output, "waiting") })
		before := r.blobKB()
		r.dcctl("reply", id, "go")
		seconds, err := strconv.ParseFloat(r.dcctl("result", id).output, 64)
		must(err)
		return seconds, (r.blobKB() - before) / steps
	}
	small, _ := measure("small")
	large, stored := measure("large")
	return []row{
		under("Time added to a command that changes one 20 KB file, by a workspace of 10,000 files and 200 MB", large-small, 0.3, "s"),
		under("Stored for that step, journal included", stored, 40, "KB"),
	}
}

// measureFiles times a whole run: capturing a folder, a command that changes every file, and bringing those back.
func measureFiles(r *testbed) []row {
	skill := r.file("all.dml", `agent_main :- exec(bash("find . -type f -exec truncate -s -1 {} +"), R), R.exitCode =:= 0.`)
	return r.tenfold("1,000 files of 2 KB, each changed and brought back", 1000, func(files int) cost {
		const fileBytes = 2000
		var last string
		for i := range files {
			last = r.file(fmt.Sprintf("%d/%d/%d.txt", files, i%100, i), randomText(fileBytes))
		}
		took := r.dcctl("submit", skill, "--workspace", strconv.Itoa(files), "--allow", "bash")
		if info, err := os.Stat(filepath.Join(r.dir, last)); err != nil || info.Size() != fileBytes-1 {
			panic("the changes did not come back")
		}
		return took
	})
}

// blobKB counts a file once, however many links it has.
func (r *testbed) blobKB() (total float64) {
	must(filepath.WalkDir(filepath.Join(r.dir, "home", "data", "blobs"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			info, err = entry.Info()
			if err == nil {
				total += float64(info.Size()) / 1000 / float64(info.Sys().(*syscall.Stat_t).Nlink)
			}
		}
		return err
	}))
	return total
}
