package remote

import (
	"context"
	"fmt"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// CheckNamespace returns an error unless Temporal answers, and has the namespace.
func CheckNamespace(ctx context.Context, temporal client.Client, namespace string) error {
	_, err := temporal.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: namespace})
	if err != nil {
		return fmt.Errorf("no answer from Temporal: %w", err)
	}
	return nil
}

// CheckServers returns an error unless Temporal and the blob store answer. NATS does not count, since runs go on without.
func CheckServers(ctx context.Context, temporal client.Client, namespace string, vault blob.KeyedVault) error {
	if err := CheckNamespace(ctx, temporal, namespace); err != nil {
		return err
	}
	// No run has an empty id, so there is nothing to list.
	if _, err := vault.List(ctx, ""); err != nil {
		return fmt.Errorf("no answer from the blob store: %w", err)
	}
	return nil
}
