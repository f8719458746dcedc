package activities

import (
	"context"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

// longestBody is how many characters of a page url_fetch returns. save_to keeps all of it.
const longestBody = 20_000

type response struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
}

func (r *toolRun) fetch(ctx context.Context) (json.RawMessage, error) {
	page, err := r.Tools.fetcher.Fetch(ctx, r.in.Args.URL, r.in.Args.Headers)
	if err != nil {
		return nil, err
	}
	head := response{page.Status, page.Headers}
	if name := r.in.Args.SaveTo; name != "" {
		if err := r.put(ctx, name, page.Raw); err != nil {
			return nil, err
		}
		return json.Marshal(struct {
			response
			Path string `json:"file_path"`
			Size int    `json:"size"`
		}{head, name, len(page.Raw)})
	}
	text := page.Text()
	length := utf8.RuneCountInString(text)
	return json.Marshal(struct {
		response
		Body      string `json:"body"`
		Truncated bool   `json:"truncated"`
		Original  int    `json:"original_length"`
		Returned  int    `json:"returned_length"`
	}{head, fmt.Sprintf("%.*s", longestBody, text), length > longestBody, length, min(length, longestBody)})
}

func (r *toolRun) searchWeb(ctx context.Context) (json.RawMessage, error) {
	search := r.Tools.search.Web
	if r.in.Name == hosttool.NewsSearch {
		search = r.Tools.search.News
	}
	results, err := search(ctx, web.Query{Text: r.in.Args.Query, Count: r.in.Args.Count, Freshness: r.in.Args.Freshness})
	return jsonterm.Quote(results), err
}
