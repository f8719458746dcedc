package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/tools"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

// serverTimeout is how long a server or a worker has to answer.
const serverTimeout = 45 * time.Second

// servers is what answered. Each part is nil if it did not.
type servers struct {
	client *durableclause.Client
	worker *durableclause.Catalogue
}

func (s servers) close() {
	if s.client != nil {
		s.client.Close()
	}
}

func checkServers(ctx context.Context, f *factory.Factory, r *report, s settings.Settings) (found servers) {
	// advice chooses between what mends one's own servers and what mends the local stack.
	advice := func(own string) string {
		if s.UsesLocalStack() {
			return "run 'dcctl up --restart', and read " + stack.FolderIn(s.Home).Log()
		}
		return own
	}
	options, err := f.ClientOptions(ctx, s)
	if _, unshared := errors.AsType[stack.UnsharedBlobsError](err); unshared {
		r.add(fail("blob store", err.Error(), "set DCCTL_BLOBS or DCCTL_BLOBS_SHARED"))
		return found
	} else if errors.Is(err, factory.ErrNoStack) {
		r.add(fail("temporal", err.Error(), "set TEMPORAL_ADDRESS or TEMPORAL_PROFILE"))
		return found
	} else if err != nil {
		r.add(fail("temporal", err.Error(), advice("correct the TEMPORAL_* variables")))
		return found
	}
	if info, running := stack.FolderIn(s.Home).Running(); running && s.UsesLocalStack() {
		r.add(checkStack(f, s, info))
	}
	try := func(check, mend string, work func(context.Context) (detail string, err error)) bool {
		ctx, cancel := context.WithTimeout(ctx, serverTimeout)
		defer cancel()
		detail, err := work(ctx)
		if errors.Is(err, durableclause.ErrMissingKey) {
			mend = "give this shell the workers' encryption keys"
		}
		if err != nil {
			r.add(fail(check, err.Error(), mend))
		} else {
			r.add(finding{Check: check, Verdict: passed, Detail: detail})
		}
		return err == nil
	}

	hasBlobs := try("blob store", advice("set DCCTL_BLOBS to a folder that can be written, or to s3://bucket/prefix with the AWS_* variables"),
		func(ctx context.Context) (string, error) { return options.Blobs, tryBlobs(ctx, options) })
	if options.NATSURL == "" {
		r.add(warn("nats", "there is none, so events come late and text is not streamed", "set NATS_URL for dcctl and the workers"))
	} else {
		try("nats", advice("start NATS with JetStream (nats-server -js), or correct NATS_URL and the NATS_* variables for credentials and TLS"),
			func(ctx context.Context) (string, error) { return checkNATS(ctx, s, options) })
	}
	if !hasBlobs {
		r.add(finding{Check: "temporal", Verdict: skipped, Detail: "its client needs the blob store"})
		return found
	}
	hasTemporal := try("temporal", advice("start Temporal, or correct TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the variables for TLS and the API key"),
		func(ctx context.Context) (detail string, err error) {
			found.client, err = durableclause.Dial(ctx, options)
			if err != nil {
				return "", err
			}
			_, err = found.client.Workers(ctx)
			where := options.Temporal.HostPort
			if !s.UsesLocalStack() {
				where = s.DescribeTemporal()
			}
			return where + ", namespace " + found.client.Options().Temporal.Namespace, err
		})
	if !hasTemporal {
		r.add(finding{Check: "workers", Verdict: skipped, Detail: "they are reached through Temporal"})
		return found
	}
	checkPlainText(ctx, r, found.client)
	var answered payloads.KeySet
	hasWorker := try("workers", advice("run 'dcctl worker' for each role, with the same TEMPORAL_*, DCCTL_TASK_QUEUE, DCCTL_BLOBS and encryption keys"),
		func(ctx context.Context) (detail string, err error) {
			if err := awaitWorkers(ctx, s, found.client); err != nil {
				return "", err
			}
			ctx, answered = payloads.WithKeySet(ctx)
			catalogue, err := found.client.Tools(ctx)
			if err != nil {
				return "", fmt.Errorf("a worker has listened on the task queue %s, but there is no answer to read: %w", found.client.Options().TaskQueue, err)
			}
			found.worker = &catalogue
			return "one answered on the task queue " + found.client.Options().TaskQueue, nil
		})
	// A worker that has just started has added them by now.
	r.add(checkAttributes(ctx, found.client))
	if ours := s.EncryptionKeys.IDs(); hasWorker && len(ours) > 0 && !answered[ours[0]] {
		r.add(warn("worker key", fmt.Sprintf("the worker that answered does not encrypt with %s, as this shell does", ours[0]), "give the workers this shell's keys, in the same order"))
	}
	return found
}

func checkStack(f *factory.Factory, s settings.Settings, info stack.Info) finding {
	if how := f.Stack.Difference(s, info); how != "" {
		return warn("stack", "the local stack "+how, "run 'dcctl up --restart' from a shell that has all the keys; open runs go on")
	}
	return finding{Check: "stack", Verdict: passed, Detail: fmt.Sprintf("the local stack is process %d", info.PID)}
}

func tryBlobs(ctx context.Context, options durableclause.Options) error {
	vault, err := blob.Open(ctx, options.Blobs, options.Temporal.Namespace, options.EncryptionKeys)
	if err != nil {
		return err
	}
	trial := durableclause.NewID("doctor")
	hash, err := vault.For(trial).Put(ctx, []byte(trial))
	if err != nil {
		return err
	}
	_, err = vault.For(trial).Get(ctx, hash)
	return cmp.Or(err, vault.Delete(ctx, trial))
}

// awaitWorkers requires a listener for each role. That proves little, since Temporal goes on listing a worker that has died.
func awaitWorkers(ctx context.Context, s settings.Settings, client *durableclause.Client) error {
	// A worker that has just started may not have polled yet.
	const tries, interval = 12, 250 * time.Millisecond
	roles := api.Roles
	if s.UsesLocalStack() && stack.FolderIn(s.Home).IsPaused() {
		// A paused stack holds back the polls for calls, so Temporal lists no worker for them.
		roles = []api.Role{api.WorkflowsRole}
	}
	for try := 1; ; try++ {
		found, err := factory.FindWorkers(ctx, client, roles)
		err = cmp.Or(err, found.CheckBlobs(s))
		switch {
		case err != nil || len(found.Missing) == 0:
			return err
		case try < tries:
			time.Sleep(interval)
		case len(found.Missing) == len(roles):
			return fmt.Errorf("none listens on the task queue %s", found.Queue)
		default:
			return fmt.Errorf("none with the role %s listens on the task queue %s", format.Roles(found.Missing, " or "), found.Queue)
		}
	}
}

// checkSandbox is of the worker's machine if one has answered, and otherwise of this one.
func checkSandbox(s settings.Settings, worker *durableclause.Catalogue) finding {
	where := "on the worker"
	if worker == nil {
		box := s.Tools.FindSandbox()
		where = "on this machine"
		worker = &durableclause.Catalogue{Sandbox: box.Name, NoSandbox: box.Unavailable}
	}
	if worker.Sandbox != "" {
		return finding{Check: "sandbox", Verdict: passed, Detail: worker.Sandbox + " works " + where}
	}
	mend := "see to that, and restart the worker"
	if s.Tools.Sandbox == tools.SandboxOff {
		mend = "unset DCCTL_SANDBOX (or tools.sandbox), and restart the worker"
	}
	return warn("sandbox", "there is none "+where+": "+worker.NoSandbox, mend)
}
