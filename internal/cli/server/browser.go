package server

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// signIn prints the link that signs a browser in at a page of the local stack, and opens it for a person.
func signIn(ctx context.Context, f *factory.Factory, s settings.Settings, page func(stack.Addresses) string) error {
	info, err := f.Stack.Start(ctx, s)
	if err != nil {
		return err
	}
	link := info.SignInLink(page(info.Addresses))
	if hasBrowser(f) {
		if redirect, err := stack.FolderIn(s.Home).WriteRedirect(link); err == nil {
			openBrowser(redirect)
		}
	}
	_, err = fmt.Fprintln(f.Out, link)
	return err
}

// hasBrowser reports whether a person at a desktop has run the command.
func hasBrowser(f *factory.Factory) bool {
	hasDesktop := runtime.GOOS == "darwin" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	return hasDesktop && streams.IsTerminal(f.Stdout)
}

// openBrowser tries its best; the link is printed either way. Every user can read the target, so it must hold no secret.
func openBrowser(target string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	command := exec.Command(opener, target)
	// The browser must outlive the terminal.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_ = command.Start()
}
