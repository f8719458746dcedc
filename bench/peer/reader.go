package peer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/durableclause/durableclause/activities/tools/document"
	"github.com/durableclause/durableclause/internal/storage/parts"
)

// Reader fetches pages. It turns them into text and cuts that into parts with our code, so that both sides' models read the same.
type Reader struct {
	// texts has the text of each document by its hash, since parsing is slow and no part of the bill.
	texts sync.Map
}

type page struct {
	NextOffset *int   `json:"next_offset"`
	Status     int    `json:"status"`
	Text       string `json:"text"`
	URL        string `json:"url"`
}

// readPage is the model's tool.
func (r *Reader) readPage(ctx context.Context, arguments json.RawMessage) (string, error) {
	var asked struct {
		URL    string
		Offset int
	}
	if err := json.Unmarshal(arguments, &asked); err != nil {
		return "", err
	}
	read, err := r.fetch(ctx, asked.URL)
	if err != nil {
		return "", err
	}
	part, err := parts.Of(read.Text, asked.Offset)
	if err != nil {
		return "", err
	}
	read.Text = part.Body
	if !part.IsLast() {
		read.NextOffset = &part.End
	}
	result, err := json.Marshal(read)
	return string(result), err
}

func (r *Reader) fetch(ctx context.Context, url string) (page, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return page{}, err
	}
	response, err := http.DefaultClient.Do(get)
	if err != nil {
		return page{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return page{}, err
	}
	text, err := r.textOf(ctx, document.Source{Content: content, ContentType: response.Header.Get("Content-Type"), URL: url})
	return page{Status: response.StatusCode, Text: text, URL: url}, err
}

func (r *Reader) textOf(ctx context.Context, source document.Source) (string, error) {
	key := sha256.Sum256(append([]byte(source.URL), source.Content...))
	if text, isKnown := r.texts.Load(key); isKnown {
		return text.(string), nil
	}
	read, err := document.Read(ctx, source)
	if err == nil {
		r.texts.Store(key, read.Text)
	}
	return read.Text, err
}
