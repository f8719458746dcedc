package web

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const testKey = "made-up-key"

// searchService gives one answer, and notes the last request's URL and key.
func searchService(t *testing.T, status int, header http.Header, body string) (base string, asked *string) {
	asked = new(string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		*asked = strings.TrimSpace(r.URL.String() + " " + r.Header.Get("X-Subscription-Token"))
		maps.Copy(w.Header(), header)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL, asked
}

func searxng(base string) Search { return Search{SearXNG: base + "/"} }
func brave(base string) Search   { return Search{BraveURL: base, BraveKey: testKey} }

func TestSearch(t *testing.T) {
	hits := func(snippet string) string {
		return `"results": [{"title": "A &amp; <b>B</b>", "url": "http://a.test/", "` + snippet + `": "<strong>1</strong> < 2"}, {"title": "C", "url": "http://c.test/"}]`
	}
	const first = "1. A & B\n   http://a.test/\n   1 < 2"
	const both = first + "\n\n2. C\n   http://c.test/"
	for _, c := range []struct {
		at                func(string) Search
		news              bool
		query             Query
		body, asked, want string
	}{
		{searxng, false, Query{"a&b", 0, ""}, "{" + hits("content") + "}", "/search?categories=general&format=json&q=a%26b", both},
		{searxng, true, Query{"a", 1, "pw"}, "{" + hits("content") + "}", "/search?categories=news&format=json&q=a&time_range=week", first},
		{searxng, false, Query{"a", 0, ""}, `{"results": []}`, "/search?categories=general&format=json&q=a", "No results."},
		{brave, false, Query{"a", 99, "Day"}, `{"web": {` + hits("description") + "}}", "/res/v1/web/search?count=20&freshness=pd&q=a " + testKey, both},
		{brave, true, Query{"a", -1, ""}, "{" + hits("description") + "}", "/res/v1/news/search?count=10&q=a " + testKey, both},
		{brave, false, Query{"a", 0, ""}, `{"type": "search"}`, "/res/v1/web/search?count=10&q=a " + testKey, "No results."},
	} {
		base, asked := searchService(t, http.StatusOK, nil, c.body)
		search := c.at(base).Web
		if c.news {
			search = c.at(base).News
		}
		if got, err := search(t.Context(), c.query); err != nil || got != c.want || *asked != c.asked {
			t.Errorf("%s: asked %s and got %q, %v", c.asked, *asked, got, err)
		}
	}
}

func TestSearchFailures(t *testing.T) {
	for _, c := range []struct {
		at         func(string) Search
		status     int
		header     http.Header
		body, want string
		lasting    bool
	}{
		{searxng, 403, nil, "", "search.formats", true},
		{searxng, 200, nil, "<html>", "JSON", true},
		{searxng, 200, nil, "{}", "JSON", true},
		{searxng, 200, nil, `{"results": [], "unresponsive_engines": [["one", "timeout"]]}`, "one timeout", false},
		{searxng, 503, http.Header{"Retry-After": {"7"}}, "", "try again in 7s", false},
		{brave, 422, nil, testKey, "BRAVE_API_KEY", true},
		{brave, 302, http.Header{"Location": {"bad://" + testKey}}, "", "[key]", true},
		{brave, 429, http.Header{"X-Ratelimit-Remaining": {"0, 9"}, "X-Ratelimit-Reset": {"1, 7200"}}, "", "in 1s", false},
		{brave, 429, http.Header{"X-Ratelimit-Remaining": {"1, 0"}, "X-Ratelimit-Reset": {"1, 7200"}}, "", "in 2h", false},
	} {
		base, _ := searchService(t, c.status, c.header, c.body)
		got, err := c.at(base).Web(t.Context(), Query{Text: "a"})
		if got != "" || err == nil || isRefusal(err) != c.lasting || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), testKey) {
			t.Errorf("%d, %s: got %q, %v", c.status, c.want, got, err)
		}
	}
}

func TestBadSearchesAreNotSent(t *testing.T) {
	if _, err := (Search{}).News(t.Context(), Query{Text: "a"}); !errors.Is(err, ErrNotSetUp) {
		t.Errorf("got %v", err)
	}
	base, asked := searchService(t, http.StatusOK, nil, "")
	for _, query := range []Query{{Text: " "}, {Text: "a", Freshness: "lately"}} {
		if _, err := brave(base).Web(t.Context(), query); !isRefusal(err) || *asked != "" {
			t.Errorf("%+v: got %v", query, err)
		}
	}
}
