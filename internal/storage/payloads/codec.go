// Package payloads encrypts what a Temporal client sends, and decrypts what it receives.
//
// It works on the connection, not in a data converter. So it also covers what the SDK encodes by itself and the
// references to blobs, and a missing key fails a task before workflow code could take that for a result.
package payloads

import (
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Encoding marks an encrypted payload, whose data is an envelope.
const Encoding = "binary/dcctl-encrypted"

// Codec is a converter.PayloadCodec. Without keys it encodes nothing.
type Codec struct{ Keys encryption.Keyring }

// Encode implements converter.PayloadCodec.
func (c Codec) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	if !c.Keys.Encrypts() {
		return payloads, nil
	}
	sealed := make([]*commonpb.Payload, len(payloads))
	for i, payload := range payloads {
		data, err := proto.Marshal(payload)
		if err != nil {
			return nil, err
		}
		sealed[i] = &commonpb.Payload{
			Metadata: map[string][]byte{converter.MetadataEncoding: []byte(Encoding)},
			Data:     encryption.Seal(c.Keys, encryption.Payload, data),
			// Temporal counts the sizes of blobs.
			ExternalPayloads: payload.GetExternalPayloads(),
		}
	}
	return sealed, nil
}

// Decode implements converter.PayloadCodec. What it cannot decrypt becomes a blob.Unopened, so that
// only those who need the content fail: a run can be listed, cancelled and deleted without its key.
func (c Codec) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	opened := make([]*commonpb.Payload, len(payloads))
	for i, payload := range payloads {
		opened[i] = payload
		if !isEncrypted(payload) {
			continue
		}
		var err error
		opened[i], err = blob.OpenPayload(c.Keys, payload.GetData())
		if err != nil {
			opened[i], err = blob.Unopened(payload.GetData())
			if err != nil {
				return nil, err
			}
		}
	}
	return opened, nil
}

func isEncrypted(payload *commonpb.Payload) bool {
	return string(payload.GetMetadata()[converter.MetadataEncoding]) == Encoding
}
