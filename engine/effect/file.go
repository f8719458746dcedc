package effect

// Workspace is the working folder of every run. Any path outside it is the run's private scratch.
const Workspace = "/workspace"

// FileOp names an operation on a run's files.
type FileOp string

// The operations. Those that say nothing of a value have none.
const (
	// ReadFile gives the text as a string.
	ReadFile   FileOp = "read"
	WriteFile  FileOp = "write"
	AppendFile FileOp = "append"
	// StatFile gives a FileInfo.
	StatFile FileOp = "stat"
	// ListFolder gives the names, sorted.
	ListFolder   FileOp = "list"
	MakeFolder   FileOp = "mkdir"
	MakeFolders  FileOp = "mkdir -p"
	DeleteFile   FileOp = "delete"
	DeleteFolder FileOp = "rmdir"
	RenameFile   FileOp = "rename"
	CopyFile     FileOp = "copy"
	// StoreImage gives the hash under which the blob store has the file's bytes.
	StoreImage FileOp = "attach"
	// MergeFiles brings the changes of a fan-out's branches into the files that they started from.
	MergeFiles FileOp = "merge"
)

// FileCall is one operation. Its paths are absolute.
type FileCall struct {
	Op   FileOp `json:"op"`
	Path string `json:"path"`
	To   string `json:"to,omitempty"`
	Text string `json:"text,omitempty"`
	// Continues says that an AppendFile is a part of a file that was opened for writing, not for appending. It is in no fingerprint.
	Continues bool `json:"continues,omitempty"`
}

// FileInfo describes a file or folder.
type FileInfo struct {
	IsFolder bool  `json:"isFolder"`
	Size     int64 `json:"size"`
	// Modified is in seconds since 1970.
	Modified float64 `json:"modified"`
}

// The kinds of Fault that a FileCall can have.
const (
	NoSuchFile   = "no_such_file"
	FileRefused  = "refused"
	FileTooLarge = "too_large"
	NotText      = "not_text"
	FileClash    = "clash"
)
