package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// linuxSystem names parts of /etc one by one, since a worker that is root could read all of it.
// A link is shown as its target, so a resolv.conf that points into /run works without /run.
var linuxSystem = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/ld-musl-*.path",
	"/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/os-release", "/etc/debian_version",
	"/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/gai.conf", "/etc/protocols", "/etc/services",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/openssl.cnf", "/etc/crypto-policies",
	"/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/tls/openssl.cnf",
	"/etc/ca-certificates/extracted", "/var/lib/ca-certificates",
	"/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/etc/mime.types", "/etc/magic", "/etc/terminfo", "/etc/fonts",
	"/etc/python3*", "/etc/perl", "/etc/java*/security", "/etc/java*/*.cfg", "/etc/java*/*.properties",
}

// place is a host file or folder under the name that commands use for it, and with its links resolved.
type place struct{ name, real string }

// view is what a command may read of the host. The deepest entry above a path decides, and hiding wins a tie.
type view struct {
	shown  []place
	hidden []string
}

// newView takes patterns of system paths, which need not exist, and folders to show, which must.
func newView(system, show, hide []string) (view, error) {
	var v view
	for _, pattern := range system {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			if resolved, err := filepath.EvalSymlinks(name); err == nil {
				v.shown = append(v.shown, place{name: name, real: resolved})
			}
		}
	}
	for _, name := range show {
		resolved, err := realFolder(name)
		if err != nil {
			return view{}, fmt.Errorf("folder to show in the sandbox: %w", err)
		}
		if !filepath.IsAbs(name) || resolved == "/" {
			return view{}, fmt.Errorf("folder to show in the sandbox: %q must be an absolute path below /", name)
		}
		v.shown = append(v.shown, place{name: filepath.Clean(name), real: resolved})
	}
	for _, name := range hide {
		resolved, err := realPath(name)
		switch {
		case err == nil:
			v.hidden = append(v.hidden, resolved)
		// What the worker cannot reach, a command cannot either.
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.ENOTDIR):
			return view{}, fmt.Errorf("folder to hide in the sandbox: %w", err)
		}
	}
	return v, nil
}

// searchPath keeps the visible folders of a PATH, and adds the usual ones.
func (v view) searchPath(path string) string {
	var kept []string
	for _, folder := range append(filepath.SplitList(path), "/usr/local/bin", "/usr/bin", "/bin") {
		if filepath.IsAbs(folder) && !slices.Contains(kept, folder) && v.shows(folder) {
			kept = append(kept, folder)
		}
	}
	return strings.Join(kept, ":")
}

func (v view) shows(name string) bool {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil || !slices.ContainsFunc(v.shown, func(p place) bool { return within(name, p.name) }) {
		return false
	}
	return slices.ContainsFunc(v.shown, func(p place) bool {
		return within(resolved, p.real) && !slices.ContainsFunc(v.hidden, func(hidden string) bool {
			return within(hidden, p.real) && within(resolved, hidden)
		})
	})
}

// within reports whether path is folder or lies below it.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func realPath(name string) (string, error) {
	if name == "" {
		return "", fs.ErrNotExist
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func realFolder(name string) (string, error) {
	resolved, err := realPath(name)
	if err == nil && !isFolder(resolved) {
		return "", fmt.Errorf("%s is not a folder", name)
	}
	return resolved, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
