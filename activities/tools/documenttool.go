package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"path"

	"github.com/durableclause/durableclause/activities/files"
	"github.com/durableclause/durableclause/activities/tools/document"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/internal/storage/parts"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/tool"
)

func init() {
	implement(hosttool.ReadDocument, readDocument)
	guardWith(hosttool.ReadDocument, acceptReadDocument, nil)
}

type readDocumentArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
}

type fileText struct {
	Path string `json:"path"`
	partResult
}

// aboutFile is stored with a file's text.
type aboutFile struct {
	heading
	// Hash is that of the bytes which the text was made from.
	Hash string `json:"hash"`
}

// serves reports whether the stored text has the part at an offset of the file with this hash. JSON may have to come whole.
func (a aboutFile) serves(hash string, offset int) bool {
	return a.Hash == hash && (offset > 0 || !a.IsJSON)
}

func acceptReadDocument(encoded json.RawMessage) error {
	var args readDocumentArgs
	if err := json.Unmarshal(encoded, &args); err != nil {
		return err
	}
	return checkOffset(args.Offset)
}

func readDocument(ctx context.Context, call *Call, args readDocumentArgs) (fileText, error) {
	name, err := files.InWorkspace(args.Path)
	if err != nil {
		return fileText{}, fileError(err)
	}
	result, err := call.readFilePart(ctx, name, args.Offset)
	return fileText{Path: name, partResult: result}, readingError(err)
}

// hasStoredFileText reports whether an admitted call of read_document will find its part stored.
func (c *Call) hasStoredFileText(ctx context.Context) bool {
	var args readDocumentArgs
	if json.Unmarshal(c.invocation.ArgsJSON(), &args) != nil {
		return false
	}
	name, err := files.InWorkspace(args.Path)
	if err != nil {
		return false
	}
	hash, _, err := workspace.Tree{Blobs: c.Blobs, Root: c.Input.Workspace}.Identify(ctx, name)
	if err != nil {
		return false
	}
	stored, err := parts.Open[aboutFile](ctx, c.Blobs, c.Input.Document)
	return err == nil && stored.About.serves(hash, args.Offset)
}

// readFilePart parses the file, unless the run has stored its text and it has not changed since.
func (c *Call) readFilePart(ctx context.Context, name string, offset int) (partResult, error) {
	hash, size, err := c.files.Identify(ctx, name)
	if err != nil {
		return partResult{}, fileError(err)
	}
	if c.Input.Document != "" {
		stored, err := parts.Open[aboutFile](ctx, c.Blobs, c.Input.Document)
		if err != nil {
			return partResult{}, err
		}
		if stored.About.serves(hash, offset) {
			c.document = c.Input.Document
			part, err := stored.Part(ctx, c.Blobs, offset)
			return stored.About.with(part), err
		}
	}
	if size > document.MaxBytes {
		return partResult{}, tool.Fail(fmt.Errorf("%s is larger than the %d MiB that a document may have", name, document.MaxBytes>>20))
	}
	room := reservation{memory: c.Toolbox.documentMemory}
	defer room.release()
	if err := room.reserve(ctx, size); err != nil {
		return partResult{}, err
	}
	content, err := c.files.ReadFile(ctx, name)
	if err != nil {
		return partResult{}, fileError(err)
	}
	read, err := document.Read(ctx, document.Source{Content: content, Name: path.Base(name)})
	if err != nil {
		return partResult{}, fmt.Errorf("%s: %w", name, err)
	}
	text, head := masked(read, c.Toolbox.settings.Secrets.Masker())
	part, err := firstRead(ctx, c, text, head.IsJSON, offset, aboutFile{heading: head, Hash: hash})
	return head.with(part), err
}
