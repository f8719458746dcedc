package s3test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	// Location is for blob.Open.
	Location = "s3://" + bucket + "/test"

	loopback  = "127.0.0.1"
	bucket    = "blobs"
	accessKey = "test"
	region    = "us-east-1"
)

var portFlags = [...]string{
	"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc",
}

// Ports are those that a Server listens on.
type Ports [len(portFlags)]int

// Server is the setup of one SeaweedFS, for a caller that starts and stops it.
type Server struct {
	dir, secret string
	ports       Ports
}

// NewServer prepares one that keeps its data in dir.
func NewServer(dir string, ports Ports) (Server, error) {
	s := Server{dir: dir, secret: rand.Text(), ports: ports}
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, accessKey, s.secret)
	return s, os.WriteFile(filepath.Join(dir, "identities.json"), []byte(identities), 0o600)
}

// Command returns a new command that runs the server, with the data that it had before.
func (s Server) Command() *exec.Cmd {
	command := exec.Command("weed", "-logtostderr", "server", "-dir="+s.dir, "-ip="+loopback, "-ip.bind="+loopback,
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=32", "-volume.preStopSeconds=0",
		"-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=identities.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0")
	for i, flag := range portFlags {
		command.Args = append(command.Args, fmt.Sprint("-", flag, "=", s.ports[i]))
	}
	command.Dir = s.dir
	command.Env = []string{"HOME=" + s.dir, "AWS_EC2_METADATA_DISABLED=true"}
	return command
}

// Endpoint is the URL of its S3 API.
func (s Server) Endpoint() string {
	return "http://" + net.JoinHostPort(loopback, strconv.Itoa(s.ports[0]))
}

// Env returns the NAME=value settings that reach it at its Endpoint, or at that of a proxy.
func (s Server) Env(endpoint string) []string {
	// The empty settings keep a developer's own account out of the test.
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + s.secret, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_SESSION_TOKEN=", "AWS_PROFILE=", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=",
	}
}

func (s Server) client() *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: new(s.Endpoint()), UsePathStyle: true, Region: region, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, s.secret, ""),
	})
}

// CreateBucket makes the bucket of Location, as soon as the server answers.
func (s Server) CreateBucket(ctx context.Context) error {
	for client := s.client(); ; {
		_, err := client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(bucket)})
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// CheckBucket returns an error unless the server answers for its bucket.
func (s Server) CheckBucket(ctx context.Context) error {
	_, err := s.client().HeadBucket(ctx, &s3.HeadBucketInput{Bucket: aws.String(bucket)})
	return err
}
