package console

import (
	"bytes"
	"mime"
	"net/http"
	"path"
	"regexp"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/sheet"
)

var unfitInFileName = regexp.MustCompile(`[^\pL\pN._@ -]+`)

// download has a browser save the content, and never show it, whatever it is.
func (v *visit) download(name string, content []byte) error {
	header := v.w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": unfitInFileName.ReplaceAllString(name, "_")}))
	http.ServeContent(v.w, v.r, "", time.Time{}, bytes.NewReader(content))
	return nil
}

func serveFile(v *visit) error {
	ctx := v.r.Context()
	run, err := v.run(ctx)
	if err != nil {
		return err
	}
	content, err := run.ReadFile(ctx, v.param("path"))
	if err != nil {
		return err
	}
	return v.download(path.Base(v.param("path")), content)
}

func serveAnswer(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	run, answer, err := v.answer(ctx)
	if err != nil {
		return err
	}
	if answer == nil {
		return errNoPage
	}
	return v.download(run.ID+".txt", []byte(*answer))
}

func serveResults(v *visit) error {
	ctx := v.r.Context()
	batch, err := v.batch(ctx)
	if err != nil {
		return err
	}
	format := durableclause.RowFormat(v.param("format"))
	if format != sheet.XLSX && format != sheet.CSV {
		return errNoPage
	}
	rows, results, err := batch.Results(ctx)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := durableclause.WriteResults(&content, format, rows, results); err != nil {
		return err
	}
	return v.download(batch.ID+"."+string(format), content.Bytes())
}
