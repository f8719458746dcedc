package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

func addSearchAttributes(ctx context.Context, client *durableclause.Client, log *slog.Logger) error {
	operator := client.Temporal().OperatorService()
	namespace := client.Options().Temporal.Namespace
	missing := map[string]enums.IndexedValueType{}
	known, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: namespace})
	for _, key := range api.Attributes {
		if _, ok := known.GetCustomAttributes()[key.GetName()]; !ok {
			missing[key.GetName()] = key.GetValueType()
		}
	}
	if err == nil && len(missing) > 0 {
		_, err = operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: namespace, SearchAttributes: missing})
	}
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); denied {
		log.Warn("this worker may not add search attributes; the namespace must already have them", "keywords", missing)
	} else if err != nil {
		return fmt.Errorf("adding search attributes to namespace %s: %w", namespace, err)
	}
	return nil
}
