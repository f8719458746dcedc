package console

import (
	"os"
	"path/filepath"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// download follows a link, and returns the file of this name that the browser then saves.
func (p person) download(label, name string) (content []byte) {
	p.Helper()
	folder := p.TempDir()
	_, err := chromedp.CallBrowser(p.Ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	p.Must(err)
	p.press(label)
	p.Until("the browser to save "+name, func() bool {
		content, _ = os.ReadFile(filepath.Join(folder, name))
		return len(content) > 0
	})
	return content
}
