package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const s3Scheme = "s3://"

// defaultRegion is the one that S3-compatible servers accept when they have no regions.
const defaultRegion = "us-east-1"

func openBucket(ctx context.Context, location string) (backend, error) {
	address := strings.TrimPrefix(location, s3Scheme)
	name, prefix, _ := strings.Cut(address, "/")
	if name == "" {
		return nil, fmt.Errorf("%q names no bucket: write s3://bucket/prefix", location)
	}
	// The SDK keeps too few connections for PutAll, which would open a new one for many a blob.
	connections := awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
		transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	})
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion(defaultRegion), config.WithHTTPClient(connections))
	if err != nil {
		return nil, fmt.Errorf("the AWS settings for %s: %w", location, err)
	}
	client := s3.NewFromConfig(settings, func(options *s3.Options) {
		options.UsePathStyle = options.BaseEndpoint != nil
		// Many compatible servers lack the optional checksums, and Get checks the hash anyway.
		options.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		options.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return bucketBackend{root: bucket{client: client, name: name, prefix: strings.Trim(prefix, "/")}}, nil
}

// bucket is an objectStore on S3 or a compatible server.
type bucket struct {
	client       *s3.Client
	name, prefix string
}

func (b *bucket) key(name string) *string { return aws.String(path.Join(b.prefix, name)) }

func (b *bucket) locate(name string) string { return s3Scheme + b.name + "/" + *b.key(name) }

func (b *bucket) put(ctx context.Context, o object) error {
	// Any failure here leads on to the upload: without the right to list, S3 answers 403 for a missing key.
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: b.key(o.name)})
	if err == nil && aws.ToInt64(head.ContentLength) == int64(len(o.data)) {
		return nil
	}
	if _, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: b.key(o.name), Body: bytes.NewReader(o.data)}); err != nil {
		return fmt.Errorf("writing %s: %w", b.locate(o.name), markIfTransient(err))
	}
	return nil
}

func (b *bucket) putAll(ctx context.Context, objects []object) error {
	return inParallel(ctx, len(objects), func(i int) error { return b.put(ctx, objects[i]) })
}

func (b *bucket) get(ctx context.Context, name string) ([]byte, error) {
	found, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
	if missing := (*types.NoSuchKey)(nil); errors.As(err, &missing) {
		return nil, errAbsent
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", b.locate(name), markIfTransient(err))
	}
	defer found.Body.Close()
	data, err := io.ReadAll(found.Body)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", b.locate(name), &UnavailableError{cause: err})
	}
	return data, nil
}

func (b *bucket) list(ctx context.Context) (names []string, err error) {
	err = b.walk(ctx, func(key string) error {
		if name := path.Base(key); isName(name) {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func (b *bucket) remove(ctx context.Context, name string) error {
	if _, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: b.key(name)}); err != nil {
		return fmt.Errorf("deleting %s: %w", b.locate(name), err)
	}
	return nil
}

// walk visits every key under the prefix.
func (b *bucket) walk(ctx context.Context, visit func(key string) error) error {
	for pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: aws.String(b.prefix + "/")}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("in %s: %w", b.locate(""), err)
		}
		for _, found := range page.Contents {
			if err := visit(*found.Key); err != nil {
				return err
			}
		}
	}
	return nil
}
