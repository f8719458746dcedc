package execute

import (
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
)

// AnswerQuery sets the handler of a query without arguments.
func AnswerQuery[T any](ctx workflow.Context, name string, answer func() T) error {
	return workflow.SetQueryHandler(ctx, name, func() (converter.RawValue, error) { return QueryAnswer(answer()) })
}

// QueryAnswer marks an answer as one that no history keeps. It would otherwise leave a blob each time that someone looks.
func QueryAnswer[T any](answer T) (converter.RawValue, error) {
	payload, err := converter.GetDefaultDataConverter().ToPayload(answer)
	if err != nil {
		return converter.RawValue{}, err
	}
	payload.Metadata[api.QueryAnswerMetadata] = []byte("true")
	return converter.NewRawValue(payload), nil
}
