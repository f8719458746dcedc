package servers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/durableclause/durableclause/internal/live"
)

// wipe removes the events of these runs, and copies the stream into new files, with its numbers, times and consumers.
// A purge alone leaves the bytes where they are, and JetStream's secure erase rewrites a block of 8 MB for each message.
// NATS is away meanwhile, which stops no run.
func (e *eventServer) wipe(ctx context.Context, runs []string) error {
	e.stop()
	return errors.Join(rewriteStream(ctx, e.folder.Events(), runs), e.start())
}

func streamFolder(store string) string {
	return filepath.Join(store, natsserver.JetStreamStoreDir, natsserver.DEFAULT_GLOBAL_ACCOUNT, "streams", live.StreamName)
}

func rewriteStream(ctx context.Context, store string, runs []string) error {
	draft := store + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	err := copyStream(ctx, store, draft, runs)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("copying the stream of events: %w", err)
	}
	// A crash between the two loses the stream, which is only a view of the journals.
	if err := os.Rename(streamFolder(store), filepath.Join(draft, "old")); err != nil {
		return err
	}
	return os.Rename(streamFolder(draft), streamFolder(store))
}

// copyStream uses servers that nobody else can reach, so that no event arrives meanwhile.
func copyStream(ctx context.Context, from, to string, without []string) error {
	source, err := startNATS(&natsserver.Options{DontListen: true, StoreDir: from})
	if err != nil {
		return err
	}
	defer stopNATS(source)
	conn, err := nats.Connect("", nats.InProcessServer(source))
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := purge(ctx, conn, without); err != nil {
		return err
	}
	target, err := startNATS(&natsserver.Options{DontListen: true, StoreDir: to})
	if err != nil {
		return err
	}
	defer stopNATS(target)
	config, snapshot, err := takeSnapshot(ctx, conn)
	if err != nil {
		return err
	}
	_, err = target.GlobalAccount().RestoreStreamV2(config, snapshot)
	return err
}

// purge finds events only if a deletion could not reach NATS, or was not dcctl's.
func purge(ctx context.Context, conn *nats.Conn, runs []string) error {
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(readyTimeout))
	if err != nil {
		return err
	}
	stream, err := js.Stream(ctx, live.StreamName)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(live.Subject(run, "*"))); err != nil {
			return err
		}
	}
	return nil
}

func takeSnapshot(ctx context.Context, conn *nats.Conn) (*natsserver.StreamConfig, io.Reader, error) {
	chunks, err := conn.SubscribeSync(nats.NewInbox())
	if err != nil {
		return nil, nil, err
	}
	request, err := json.Marshal(natsserver.JSApiStreamSnapshotRequest{DeliverSubject: chunks.Subject})
	if err != nil {
		return nil, nil, err
	}
	reply, err := conn.Request(fmt.Sprintf(natsserver.JSApiStreamSnapshotT, live.StreamName), request, readyTimeout)
	if err != nil {
		return nil, nil, err
	}
	var response natsserver.JSApiStreamSnapshotResponse
	if err := json.Unmarshal(reply.Data, &response); err != nil {
		return nil, nil, err
	}
	return response.Config, &snapshotReader{interruption: ctx.Err, chunks: chunks}, response.ToError()
}

// snapshotReader joins the chunks of a snapshot. An empty one ends it; the restore notices if that is too early.
type snapshotReader struct {
	interruption func() error
	chunks       *nats.Subscription
	unread       []byte
	ended        bool
}

func (r *snapshotReader) Read(into []byte) (int, error) {
	if len(r.unread) == 0 && !r.ended {
		if err := r.fetch(); err != nil {
			return 0, err
		}
	}
	if r.ended {
		return 0, io.EOF
	}
	count := copy(into, r.unread)
	r.unread = r.unread[count:]
	return count, nil
}

func (r *snapshotReader) fetch() error {
	if err := r.interruption(); err != nil {
		return err
	}
	chunk, err := r.chunks.NextMsg(readyTimeout)
	if err != nil {
		return err
	}
	r.unread = chunk.Data
	r.ended = len(chunk.Data) == 0
	if chunk.Reply == "" {
		return nil
	}
	// The server sends more as chunks are acknowledged.
	return chunk.Respond(nil)
}
