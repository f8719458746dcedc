package console

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/controls"
)

//go:embed templates assets
var embedded embed.FS

// templates are parsed when first needed, so that no other command pays for it.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"clip":     func(characters int, text string) string { return clip.Text(text, characters) },
		"count":    count[int],
		"tokens":   count[int64],
		"ordinal":  func(index int) int { return index + 1 },
		"plural":   plural,
		"cost":     cost,
		"duration": duration,
		"moment":   moment,
		"size":     size,
		"sentence": sentence,
		"reason":   reason,
		"lines":    func(text string) []string { return strings.Split(text, "\n") },
		"fields":   fieldsOf,
		"isWeb":    isWebAddress,
	}).ParseFS(embedded, "templates/*.html"))
})

// assetsVersion changes with the assets, so that a browser may keep them.
var assetsVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(embedded, "assets/*") // The pattern is good.
	for _, name := range names {
		content, _ := embedded.ReadFile(name) // It was just listed.
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == assetsVersion() {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, embedded, "assets/"+r.PathValue("name"))
}

// page is what the layout needs to know of one.
type page struct {
	Template, Title string
	// Section is the entry of the menu that it belongs to.
	Section string
	// Live is the address of the stream that says when to load it again, or empty.
	Live   string
	IsWide bool
}

// frame is what every page has around its content.
type frame struct {
	page
	Content template.HTML
	// Root is the path that the pages are under, and Assets that of the assets.
	Root, Assets, Version string
	Visitor               Visitor
	Link                  *durableclause.Share
	TemporalUI            string
	IsPaused              bool
}

// access is what a page's templates know of what the visitor may do.
type access struct {
	// IsSignedIn is false for a shared link, which leads to no other run and controls none.
	IsSignedIn, MaySettle bool
	// MayShare says that links can be made.
	MayShare bool
}

func (v *visit) access() access {
	return access{
		IsSignedIn: v.link == nil,
		MaySettle:  v.link == nil || v.link.Settles,
		MayShare:   v.link == nil && v.Client.Options().Console != "",
	}
}

func (v *visit) render(p page, content any) error {
	return v.renderWithStatus(http.StatusOK, p, content)
}

func (v *visit) renderWithStatus(status int, p page, content any) error {
	var inner, whole strings.Builder
	if err := templates().ExecuteTemplate(&inner, p.Template, content); err != nil {
		return err
	}
	around := frame{
		page:     p,
		Content:  template.HTML(inner.String()),
		Root:     v.Prefix + "/",
		Assets:   v.Prefix + "/assets/",
		Version:  assetsVersion(),
		Visitor:  v.visitor,
		Link:     v.link,
		IsPaused: v.IsPaused != nil && v.IsPaused(),
	}
	if v.link == nil {
		around.TemporalUI = v.TemporalUI
	} else {
		around.Root += "s/" + url.PathEscape(v.link.Token) + "/"
	}
	if err := templates().ExecuteTemplate(&whole, "layout", around); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	// The templates have no control characters, so each one here is from a model, a page or a sheet.
	_, _ = io.WriteString(v.w, controls.Spell(whole.String()))
	return nil
}

// inTemporalUI returns the address of a run or batch there, or "".
func (v *visit) inTemporalUI(id string) string {
	if v.link != nil || v.TemporalUI == "" {
		return ""
	}
	return strings.TrimRight(v.TemporalUI, "/") + "/workflows/" + url.PathEscape(id)
}
