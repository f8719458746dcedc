// Package codec is the endpoint through which Temporal's UI and command show encrypted payloads, and those in the blob store.
package codec

import (
	"net/http"
	"path"

	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

// Translator answers posts to paths that end in /decode, /download and /encode. It stores nothing, and lets anyone in.
func Translator(vault blob.KeyedVault, keys encryption.Keyring) (http.Handler, error) {
	codec := payloads.Codec{Keys: keys}
	reader, err := converter.NewPayloadHTTPHandler(converter.PayloadHTTPHandlerOptions{
		PostStorageCodecs: []converter.PayloadCodec{codec}, ExternalStorage: blob.ExternalStorage(vault),
	})
	writer := converter.NewPayloadCodecHTTPHandler(codec)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		// The UI asks to keep references, which it would offer only as downloads.
		r = r.Clone(r.Context())
		r.URL.RawQuery = ""
		switch operation := path.Base(r.URL.Path); operation {
		case "encode":
			writer.ServeHTTP(w, r)
		case "decode", "download":
			r.URL.Path = "/decode"
			reader.ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	}), err
}
