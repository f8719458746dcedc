package source

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/durableclause/durableclause/internal/testkit/checkout"
)

// page is what a Markdown file links to, and the anchors of its headings.
type page struct {
	links, anchors []string
}

var droppedFromAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// addHeading makes a heading's anchor as GitHub does, which numbers those that are repeated.
func (p *page) addHeading(heading string) {
	plain := strings.ReplaceAll(droppedFromAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := plain
	for repeat := 1; slices.Contains(p.anchors, anchor); repeat++ {
		anchor = fmt.Sprintf("%s-%d", plain, repeat)
	}
	p.anchors = append(p.anchors, anchor)
}

func wordsOf(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	var words strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		words.WriteString(wordsOf(child, source))
	}
	return words.String()
}

func parsePage(source []byte) (parsed page, err error) {
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			parsed.addHeading(wordsOf(node, source))
		case *ast.Link:
			parsed.links = append(parsed.links, string(node.Destination))
		case *ast.Image:
			parsed.links = append(parsed.links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	return parsed, err
}

// readPages parses the Markdown files of a tree, apart from those in hidden folders.
func readPages(t *testing.T, tree fs.FS) map[string]page {
	t.Helper()
	pages := map[string]page{}
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(file) != ".md":
			return nil
		}
		source, err := fs.ReadFile(tree, file)
		if err != nil {
			return err
		}
		pages[file], err = parsePage(source)
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("read %d pages: %v", len(pages), err)
	}
	return pages
}

// resolves reports whether a link in a file leads to a file and heading that exist. It takes links to other sites on trust.
func resolves(tree fs.FS, pages map[string]page, file, link string) bool {
	address, err := url.Parse(link)
	if err != nil {
		return false
	}
	if address.IsAbs() {
		return true
	}
	if address.Path != "" {
		file = path.Join(path.Dir(file), address.Path)
	}
	if _, err := fs.Stat(tree, file); err != nil {
		return false
	}
	return address.Fragment == "" || slices.Contains(pages[file].anchors, address.Fragment)
}

func findBrokenLinks(t *testing.T, tree fs.FS) (broken []string) {
	t.Helper()
	pages := readPages(t, tree)
	for file, parsed := range pages {
		for _, link := range parsed.links {
			if !resolves(tree, pages, file, link) {
				broken = append(broken, file+": "+link)
			}
		}
	}
	slices.Sort(broken)
	return broken
}

func TestEachLinkOfTheDocsResolves(t *testing.T) {
	for _, link := range findBrokenLinks(t, os.DirFS(checkout.Path(t))) {
		t.Errorf("%s leads nowhere", link)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	tree := fstest.MapFS{
		"README.md": {Data: []byte(`# Top
[a](#top) [b](docs) [c](docs/a.md#a-runs---flag) [d](docs/a.md#twice-1) [e](https://example.com/#x) ` + "`[f](code.md)`" + `

| Page |
|---|
| [g](docs/b.md) ![h](gone.png) [i](docs/a.md#top) [j](docs/a.md#comment) [k](#twice) |`)},
		"docs/a.md": {Data: []byte("# A run's `--flag`\n## Twice\n## Twice\n[l](../README.md#top) [m](README.md)\n```sh\n# comment\n```")},
	}
	want := []string{"README.md: #twice", "README.md: docs/a.md#comment", "README.md: docs/a.md#top", "README.md: docs/b.md", "README.md: gone.png", "docs/a.md: README.md"}
	if got := findBrokenLinks(t, tree); !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestTheReadmeNamesEveryPage(t *testing.T) {
	pages := readPages(t, os.DirFS(checkout.Path(t)))
	for file := range pages {
		if path.Dir(file) == "docs" && !slices.Contains(pages["README.md"].links, file) {
			t.Errorf("README.md has no link to %s", file)
		}
	}
}
