package blob

import (
	"context"
	"encoding/base64"

	commonpb "go.temporal.io/api/common/v1"
	sdkpb "go.temporal.io/api/sdk/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// inlineBytes is the size from which a payload leaves only a reference in a workflow's history.
const inlineBytes = 2048

// ExternalStorage makes a Temporal client keep large payloads in their run's store.
func ExternalStorage(vault KeyedVault) converter.ExternalStorage {
	only := driver{vault: vault}
	return converter.ExternalStorage{Drivers: []converter.StorageDriver{only}, DriverSelector: only, PayloadSizeThreshold: inlineBytes}
}

type driver struct{ vault KeyedVault }

// queryAnswerKey is in the metadata of a payload that no history keeps.
const queryAnswerKey = "dcctl-query-answer"

// MarkQueryAnswer keeps a payload out of the store, where it would otherwise stay each time that someone looks at a run.
func MarkQueryAnswer(payload *commonpb.Payload) { payload.Metadata[queryAnswerKey] = []byte("true") }

// SelectDriver leaves a query's answer in its message, unless Temporal would warn of its size.
func (d driver) SelectDriver(_ converter.StorageDriverSelectContext, payload *commonpb.Payload) (converter.StorageDriver, error) {
	const longestAnswer = 480 << 10
	if payload.GetMetadata()[queryAnswerKey] != nil && len(payload.GetData()) <= longestAnswer {
		return nil, nil
	}
	return d, nil
}

// Name is recorded in histories, so it must not change.
func (driver) Name() string { return "dcctl-blobs" }

func (d driver) Type() string { return d.Name() }

const hashClaim, runClaim, envelopeClaim = "sha256", "run", "envelope"

func (d driver) Store(ctx converter.StorageDriverStoreContext, payloads []*commonpb.Payload) ([]converter.StorageDriverClaim, error) {
	target, _ := ctx.Target.(converter.StorageDriverWorkflowInfo)
	claims := make([]converter.StorageDriverClaim, len(payloads))
	for i, payload := range payloads {
		err := ctx.GetLimiter().Permit(ctx.Context, payload, func() error {
			data, err := proto.MarshalOptions{Deterministic: true}.Marshal(payload)
			if err != nil {
				return err
			}
			hash, err := d.vault.For(target.WorkflowID).Put(ctx.Context, data)
			claims[i].ClaimData = map[string]string{hashClaim: hash, runClaim: target.WorkflowID}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return claims, nil
}

func (d driver) Retrieve(ctx converter.StorageDriverRetrieveContext, claims []converter.StorageDriverClaim) ([]*commonpb.Payload, error) {
	payloads := make([]*commonpb.Payload, len(claims))
	for i, claim := range claims {
		err := ctx.GetLimiter().Permit(ctx.Context, claim, func() (err error) {
			payloads[i], err = retrieve(ctx.Context, d.vault, claim.ClaimData)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return payloads, nil
}

func retrieve(ctx context.Context, vault KeyedVault, claim map[string]string) (*commonpb.Payload, error) {
	if text, isUnopened := claim[envelopeClaim]; isUnopened {
		envelope, _ := base64.StdEncoding.DecodeString(text) // A bad one is found damaged.
		payload, err := OpenPayload(vault.keys, envelope)
		if err != nil {
			return nil, err
		}
		return Resolve(ctx, vault, payload)
	}
	return GetPayload(ctx, vault.For(claim[runClaim]), claim[hashClaim])
}

// GetPayload returns one that ExternalStorage has stored.
func GetPayload(ctx context.Context, store Store, hash string) (*commonpb.Payload, error) {
	data, err := store.Get(ctx, hash)
	if err != nil {
		return nil, err
	}
	payload := &commonpb.Payload{}
	return payload, proto.Unmarshal(data, payload)
}

// Resolve returns the payload that one read from a history stands for.
func Resolve(ctx context.Context, vault KeyedVault, payload *commonpb.Payload) (*commonpb.Payload, error) {
	if len(payload.GetExternalPayloads()) == 0 {
		return payload, nil
	}
	var reference sdkpb.ExternalStorageReference
	if err := converter.GetDefaultDataConverter().FromPayload(payload, &reference); err != nil {
		return nil, err
	}
	return retrieve(ctx, vault, reference.GetClaimData())
}

// OpenPayload decrypts an envelope that holds a payload.
func OpenPayload(keys encryption.Keyring, envelope []byte) (*commonpb.Payload, error) {
	data, err := encryption.Open(keys, encryption.Payload, envelope)
	if err != nil {
		return nil, err
	}
	payload := &commonpb.Payload{}
	return payload, proto.Unmarshal(data, payload)
}

// Unopened returns a reference that stands for an envelope which could not be opened.
// Retrieving it gives the reason, so the SDK treats it like a blob that is away: it fails the task, and not the run.
func Unopened(envelope []byte) (*commonpb.Payload, error) {
	payload, err := converter.GetDefaultDataConverter().ToPayload(&sdkpb.ExternalStorageReference{
		DriverName: driver{}.Name(), ClaimData: map[string]string{envelopeClaim: base64.StdEncoding.EncodeToString(envelope)},
	})
	if err == nil {
		payload.ExternalPayloads = []*commonpb.Payload_ExternalPayloadDetails{{SizeBytes: int64(len(envelope))}}
	}
	return payload, err
}
