// Package codec is the endpoint through which Temporal's UI and command show encrypted payloads, and those in the blob store.
package codec

import (
	"context"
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
	// A reader serves one request, since a codec is given no context.
	newReader := func(ctx context.Context) (http.Handler, error) {
		return converter.NewPayloadHTTPHandler(converter.PayloadHTTPHandlerOptions{
			PostStorageCodecs: []converter.PayloadCodec{codec},
			ExternalStorage:   blob.ExternalStorage(vault),
			PreStorageCodecs:  []converter.PayloadCodec{&turnReader{ctx: ctx, vault: vault}},
		})
	}
	_, err := newReader(context.Background())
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
			reader, _ := newReader(r.Context()) // The same options have worked above.
			reader.ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	}), err
}
