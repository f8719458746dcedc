package durableclause_test

import (
	"errors"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/worker"
)

func TestAWrappedClientEncrypts(t *testing.T) {
	p := newProgram(t, true)
	keyless, options := p.client, p.config.Client
	options.EncryptionKeys = must(durableclause.ParseEncryptionKeys(durableclause.NewEncryptionKey()))
	options.Temporal.Logger = quiet

	storageOnly := options.Temporal
	storageOnly.ExternalStorage = must(durableclause.TemporalOptions(p.ctx, options)).ExternalStorage
	lacking := must(client.Dial(storageOnly))
	defer lacking.Close()
	_, err := durableclause.Wrap(p.ctx, lacking, options)
	p.refuses(err, "durableclause.TemporalOptions")

	theirs := must(client.Dial(must(durableclause.TemporalOptions(p.ctx, options))))
	defer theirs.Close()
	p.client = must(durableclause.Wrap(p.ctx, theirs, options))
	defer p.client.Close()
	defer must(worker.Start(p.ctx, p.client, p.config.Worker)).Stop()
	const skill = `agent_main :- task("Secret. Store it in Text.", string(Text)), answer(Text).`
	named := runOptions{ID: durableclause.NewID("secret")}
	p.answers(p.submit(skill, named), followOptions{}, "done: Secret")
	equal(p, "submitting it again joins it", p.submit(skill, named).ID, named.ID)

	_, err = keyless.Run(named.ID).Result(p.ctx)
	equal(p, "the result needs the key", errors.Is(err, durableclause.ErrMissingKey), true)
	_, err = keyless.SubmitSource(p.ctx, skill, named)
	equal(p, "joining needs the key", errors.Is(err, durableclause.ErrMissingKey), true)
	p.must(keyless.Run(named.ID).Delete(p.ctx))
}
