package activities

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// ReturnFiles changes nothing unless this worker shares its data folder with the submitter.
func (a *Activities) ReturnFiles(ctx context.Context, in api.ReturnInput) (_ api.ReturnOutcome, err error) {
	ctx, end := a.begin(ctx, api.Step{})
	defer end(&err)
	run := runID(ctx)
	base := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Base}
	final := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Final}
	record, err := a.Returns.Deliver(ctx, run, in.Ticket, base, final)
	if err != nil {
		return api.ReturnOutcome{}, err
	}
	if record == nil {
		const reason = "its changes reach its folder once 'dcctl result' is run on the machine that submitted it"
		return api.ReturnOutcome{LeftOut: &api.LeftOut{Reason: reason, Fetch: api.FetchCommand(run), Pending: true}}, nil
	}
	return api.ReturnOutcome{LeftOut: writeback.LeftOut(*record)}, nil
}
