package durableclause_test

import (
	"errors"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/shares"
)

// batchOf returns one of two rows and a last step, once it has ended.
func (p *program) batchOf(id, source string) *durableclause.Batch {
	p.Helper()
	settings := durableclause.BatchSettings{Run: must(p.client.NewInput(durableclause.Source(source), durableclause.RunOptions{}))}
	settings.Then.Skill = durableclause.Source(`agent_main :- findall(A, row(_, _, A), As), length(As, N), answer(N).`)
	batch, err := p.client.SubmitBatch(p.ctx, id, settings, must(durableclause.NewRows([]string{"n"}, []any{"one"}, []any{"two"})))
	p.must(err)
	must(batch.Wait(p.ctx))
	return batch
}

// forkOf returns an unchanged fork, once it has ended.
func (p *program) forkOf(batch *durableclause.Batch) *durableclause.Batch {
	p.Helper()
	settings, rows, err := batch.Settings(p.ctx)
	p.must(err)
	fork := must(batch.Fork(p.ctx, "", settings, rows, durableclause.ForkOptions{}))
	must(fork.Wait(p.ctx))
	return fork
}

func (p *program) share(id string) durableclause.Share {
	p.Helper()
	share, err := p.client.Share(p.ctx, id, durableclause.ShareOptions{})
	p.must(err)
	return share
}

func (p *program) covers(share durableclause.Share, id string, want bool) {
	p.Helper()
	got, err := p.client.ShareCovers(p.ctx, share, id)
	p.must(err)
	equal(p, "the link to "+share.ID+" covers "+id, got, want)
}

func (p *program) isInvalid(share durableclause.Share) {
	p.Helper()
	if _, err := p.client.OpenShare(p.ctx, share.Token); !errors.Is(err, durableclause.ErrLinkInvalid) {
		p.Errorf("opening the link to %s: %v, want ErrLinkInvalid", share.ID, err)
	}
}

func (p *program) markers(id string) int {
	return len(must(p.client.Blobs().List(p.ctx, shares.MarkersOf(id))))
}

func TestALinkOpensOneRunUntilItIsRevokedOrTheRunDeleted(t *testing.T) {
	p := newProgram(t, false)
	p.config.Client.Console = "https://console.test/"
	p.client = p.dial()
	const source = `agent_main :- answer(hello).`
	options := durableclause.RunOptions{ID: durableclause.NewID("shared") + " &/?"}
	run := p.submit(source, options)
	must(run.Result(p.ctx))

	share := must(p.client.Share(p.ctx, run.ID, durableclause.ShareOptions{Settles: true}))
	equal(p, "the link", share.Link, "https://console.test/s/"+share.Token+"/")
	equal(p, "what another client opens", must(p.dial().OpenShare(p.ctx, share.Token)), share)
	p.covers(share, run.ID, true)

	fork := must(run.ForkWith(p.ctx, "", must(run.Input(p.ctx)), durableclause.ForkOptions{}))
	p.covers(share, fork.ID, false)
	equal(p, "the fork's markers", p.markers(fork.ID), 0)

	p.must(p.client.Unshare(p.ctx, run.ID))
	p.isInvalid(share)

	share = p.share(run.ID)
	p.must(run.Delete(p.ctx))
	equal(p, "the markers after a deletion", p.markers(run.ID), 0)
	_, err := p.client.Share(p.ctx, run.ID, durableclause.ShareOptions{})
	equal(p, "sharing what is gone", errors.Is(err, durableclause.ErrNotFound), true)
	p.submit(source, options)
	p.isInvalid(share)
	p.covers(share, run.ID, false)
}

func TestALinkToABatchCoversItsOwnRunsThroughARetry(t *testing.T) {
	p := newProgram(t, false)
	const failsOnce = `agent_main(N) :- N == "one", answer(N).`
	id := durableclause.NewID("shared")
	batch := p.batchOf(id, failsOnce)
	share := p.share(id)
	equal(p, "it is of a batch", share.IsBatch, true)

	settings, _, err := batch.Settings(p.ctx)
	p.must(err)
	settings.Run.Skill = durableclause.Source(`agent_main(N) :- answer(N).`)
	p.must(batch.Retry(p.ctx, settings))
	must(batch.Wait(p.ctx))
	must(p.client.OpenShare(p.ctx, share.Token))
	for _, own := range []string{id, id + "@1", id + "@2", id + "@2.2", api.RowRunID(id, api.LastStepRow, 1)} {
		p.covers(share, own, true)
	}

	byHand := client.StartWorkflowOptions{ID: id + "@3", TaskQueue: p.client.Options().TaskQueue}
	must(p.client.Temporal().ExecuteWorkflow(p.ctx, byHand, api.RunName, must(p.client.NewInput(durableclause.Source(`agent_main.`), durableclause.RunOptions{}))))
	fork := p.forkOf(batch)
	for _, other := range []string{id + "@3", id + "@4", id + "@0", id + "x", "", fork.ID, fork.ID + "@1"} {
		p.covers(share, other, false)
	}
	p.covers(p.share(id+"@1"), id+"@2", false)
	p.covers(p.share(id+"@1"), id, false)

	p.must(batch.Delete(p.ctx))
	equal(p, "the markers after a deletion", p.markers(id)+p.markers(id+"@1"), 0)
	p.batchOf(id, failsOnce)
	p.covers(share, id, false)
	p.covers(share, id+"@1", false)
}

func TestALinkCoversRowsThatHaveNoWorkflow(t *testing.T) {
	p := newProgram(t, false)
	fork := p.forkOf(p.batchOf("", `agent_main(N) :- answer(N).`))
	row := api.RowRunID(fork.ID, 1, 1)
	p.covers(p.share(fork.ID), row, true)
	p.covers(p.share(fork.ID), api.RowRunID(fork.ID, 3, 1), false)

	own := p.share(row)
	equal(p, "it is of a batch", must(p.client.OpenShare(p.ctx, own.Token)).IsBatch, false)
	p.must(fork.Delete(p.ctx))
	equal(p, "the row's markers after a deletion", p.markers(row), 0)
}
