package uri

import (
	"bytes"
	"strings"
)

// part is a piece of an address that may be missing, which differs from being empty.
type part struct {
	text    string
	present bool
}

func present(text string) part { return part{text: text, present: true} }

// between returns the part with the marks that set it off, or nothing if it is missing.
func (p part) between(before, after string) string {
	if !p.present {
		return ""
	}
	return before + p.text + after
}

// cut returns the text before the first mark, and the part after it.
func cut(text, mark string) (string, part) {
	before, after, found := strings.Cut(text, mark)
	return before, part{text: after, present: found}
}

// reference is a URI or a relative reference, in the five components of RFC 3986.
type reference struct {
	scheme, authority part
	path              string
	query, fragment   part
}

func parseReference(text string) (r reference) {
	text, r.fragment = cut(text, "#")
	text, r.query = cut(text, "?")
	if end := strings.IndexAny(text, ":/"); end > 0 && text[end] == ':' {
		r.scheme = present(text[:end])
		text = text[end+1:]
	}
	if rest, ok := strings.CutPrefix(text, "//"); ok {
		authority, _, _ := strings.Cut(rest, "/")
		r.authority = present(authority)
		text = rest[len(authority):]
	}
	r.path = text
	return r
}

func (r reference) String() string {
	return r.scheme.between("", ":") + r.authority.between("//", "") + r.path + r.query.between("?", "") + r.fragment.between("#", "")
}

// isGlobal reports whether r has a scheme. One letter is taken for a drive, as in c:/notes.
func (r reference) isGlobal() bool {
	return len(r.scheme.text) > 1 && !strings.ContainsFunc(r.scheme.text, func(c rune) bool {
		return !isAlphanumeric(c) && !strings.ContainsRune("+-.", c)
	})
}

// resolve follows section 5.2.2 of RFC 3986.
func (r reference) resolve(base reference) reference {
	if !r.scheme.present {
		r.scheme = base.scheme
		if !r.authority.present {
			r.authority = base.authority
			if r.path == "" && !r.query.present {
				r.query = base.query
			}
			r.path = base.mergePath(r.path)
		}
	}
	r.path = removeDotSegments(r.path)
	return r
}

func (r reference) mergePath(path string) string {
	switch {
	case path == "":
		return r.path
	case path[0] == '/':
		return path
	case r.authority.present && r.path == "":
		return "/" + path
	}
	return r.path[:strings.LastIndexByte(r.path, '/')+1] + path
}

// removeDotSegments follows section 5.2.4 of RFC 3986.
func removeDotSegments(path string) string {
	if !strings.HasPrefix(path, ".") && !strings.Contains(path, "/.") {
		return path
	}
	out := make([]byte, 0, len(path))
	for path != "" {
		end := len(path)
		if next := strings.IndexByte(path[1:], '/'); next >= 0 {
			end = 1 + next
		}
		segment, rest := path[:end], path[end:]
		switch segment {
		case ".", "..":
			rest = strings.TrimPrefix(rest, "/")
		case "/.", "/..":
			if segment == "/.." {
				out = out[:max(bytes.LastIndexByte(out, '/'), 0)]
			}
			if rest == "" {
				rest = "/"
			}
		default:
			out = append(out, segment...)
		}
		path = rest
	}
	return string(out)
}
