package dml

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const svgMime = "image/svg+xml"

var (
	mediaName = term.Intern("media")
	pathKey   = term.Intern("path")
	mimeKey   = term.Intern("mime")
	svgKey    = term.Intern("svg")

	mimeByExtension = map[string]string{
		".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": svgMime,
	}
)

// media is an image file, or if file is nil the source of an SVG.
type media struct {
	file      term.Term
	mime, svg string
}

func defineMedia(l *machine.Library) {
	define(l, "read_media", 2, func(s *Session, args []term.Term) bool {
		file := s.String(s.text(args[0]))
		mime := mimeOf(s.text(file))
		return mime != "" && s.Unify(args[1], s.New(mediaName, file, term.String(mime)))
	})
	define(l, "attach_media", 1, (*Session).attachMedia)
	define(l, "save_image", 2, func(s *Session, args []term.Term) bool {
		done := func(json.RawMessage) bool { return true }
		image := s.mustBeMedia(args[0])
		if image.file == nil {
			return s.onFile(effect.FileCall{Op: effect.WriteFile, Text: image.svg}, args[1], "source_sink", done)
		}
		return s.onFile(effect.FileCall{Op: effect.CopyFile, To: s.absolutePath(args[1])}, image.file, "source_sink", done)
	})
}

func mimeOf(file string) string { return mimeByExtension[strings.ToLower(path.Ext(file))] }

// readMedia takes media(Path), media(Path, Mime), media{path: Path} or media{svg: Source}.
func (s *Session) readMedia(t term.Term) (image media, ok bool) {
	var mime term.Term = term.String("")
	if dict, isDict := term.AsDict(t); isDict && dict.Tag() == mediaName {
		if svg, ok := s.Lookup(dict, svgKey); ok {
			return media{mime: svgMime, svg: s.text(svg)}, true
		}
		image.file, _ = s.Lookup(dict, pathKey)
		if given, ok := s.Lookup(dict, mimeKey); ok {
			mime = given
		}
	} else if args, ok := term.Match(t, mediaName, 2); ok {
		image.file = args[0]
		mime = args[1]
	} else if args, ok := term.Match(t, mediaName, 1); ok {
		image.file = args[0]
	}
	if image.file == nil {
		return image, false
	}
	image.mime = cmp.Or(s.text(mime), mimeOf(s.text(image.file)))
	return image, true
}

func (s *Session) mustBeMedia(t term.Term) media {
	image, ok := s.readMedia(t)
	if !ok {
		panic(s.TypeError("media", t))
	}
	return image
}

// showMedia reports whether t is an image, and if so makes an event of it.
func (s *Session) showMedia(t term.Term) bool {
	image, ok := s.readMedia(t)
	if ok {
		event := Event{Type: Media, Mime: image.mime, Content: image.svg}
		if image.file != nil {
			event.Path = s.text(image.file)
		}
		s.emit(event)
	}
	return ok
}

// attachMedia keeps the image as it is now, so that a later change to the file does not rewrite the conversation.
func (s *Session) attachMedia(args []term.Term) bool {
	image := s.mustBeMedia(args[0])
	attach := func(message effect.Message) bool { return s.setMemory(s.remember(s.currentMemory(), message)) }
	if image.file == nil {
		return attach(effect.Message{Role: effect.User, Content: image.svg})
	}
	if !strings.HasPrefix(image.mime, "image/") || strings.ContainsAny(image.mime, ",; \r\n") {
		panic(s.DomainError("image", args[0]))
	}
	return s.onFile(effect.FileCall{Op: effect.StoreImage}, image.file, "source_sink", func(hash json.RawMessage) bool {
		kept := effect.Image{Path: s.text(image.file), Mime: image.mime, Blob: s.text(s.fromJSON(hash))}
		s.images[kept.Path] = kept
		return attach(effect.Message{
			Role:    effect.User,
			Content: "Attached image: " + kept.Path,
			Images:  []effect.Image{kept},
		})
	})
}

func (s *Session) describeImages(images []effect.Image) term.Term {
	dicts := make([]term.Term, len(images))
	for i, image := range images {
		dicts[i] = s.NewDict(mediaName, []term.Pair{{Key: pathKey, Value: term.String(image.Path)}, {Key: mimeKey, Value: term.String(image.Mime)}})
	}
	return s.List(dicts...)
}

// imagesOf returns the images of a message that get_memory/1 has made.
func (s *Session) imagesOf(message term.Dict) (images []effect.Image) {
	list, ok := s.Lookup(message, mediaName)
	if !ok {
		return nil
	}
	for _, item := range s.Items(list) {
		var kept effect.Image
		if file := s.mustBeMedia(item).file; file != nil {
			kept = s.images[s.text(file)]
		}
		if kept.Blob == "" {
			panic(s.Explain(s.ExistenceError("attachment", item), "attach it with attach_media/1 first"))
		}
		images = append(images, kept)
	}
	return images
}
