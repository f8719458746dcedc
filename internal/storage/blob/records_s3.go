package blob

import (
	"bytes"
	"context"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// bucketRecords is the prefix of one run's records.
type bucketRecords struct{ *bucket }

func (d bucketBackend) records(scope string) Records {
	return bucketRecords{bucket: d.of(path.Join(recordsFolder, scope))}
}

func (b bucketRecords) Put(ctx context.Context, name string, data []byte) error {
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: b.key(name), Body: bytes.NewReader(data)})
	if err != nil {
		return fmt.Errorf("writing %s: %w", b.locate(name), markIfTransient(err))
	}
	return nil
}

func (b bucketRecords) Replace(ctx context.Context, name string, data []byte) error {
	return b.Put(ctx, name, data)
}

func (b bucketRecords) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := b.get(ctx, name)
	return data, ignoreAbsent(err)
}

func (b bucketRecords) Clear(ctx context.Context) error {
	var names []string
	err := b.walk(ctx, func(key string) error {
		names = append(names, path.Base(key))
		return nil
	})
	if err != nil {
		return err
	}
	return inParallel(ctx, len(names), func(i int) error { return b.remove(ctx, names[i]) })
}
