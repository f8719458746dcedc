package stack

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// LoadSettings reads the settings. After 'dcctl status --env' they still mean the local stack, to be started and restarted as usual.
func LoadSettings() (settings.Settings, error) {
	s, err := settings.Load()
	if err == nil && !s.UsesLocalStack() && FolderIn(s.Home).IsNamedBy(s) {
		s.TemporalAddress = ""
	}
	return s, err
}

// RemoteOptions returns how to reach the Temporal that the settings name instead of the local stack.
func RemoteOptions(s settings.Settings) (durableclause.Options, error) {
	options := commonOptions(s)
	options.NATSURL = s.NATSURL
	options.NATS = s.NATS
	options.Blobs = BlobsOf(s)
	options.Console = api.Console(s.ConsoleURL)
	if KeepsBlobsToItself(s) && !isThisMachine(s.TemporalAddress) {
		return options, UnsharedBlobsError{"Temporal at " + s.DescribeTemporal() + " is on another machine", options.Blobs}
	}
	temporal, err := cmp.Or(s.TemporalProfile, &envconfig.ClientConfigProfile{}).ToClientOptions(envconfig.ToClientOptionsRequest{})
	if err != nil {
		return options, fmt.Errorf("in the TEMPORAL_TLS_* variables or the profile for Temporal at %s: %w", s.DescribeTemporal(), err)
	}
	temporal.HostPort = s.TemporalAddress
	temporal.Namespace = s.TemporalNamespace
	options.Temporal = temporal
	options.AddressSource = s.TemporalSource
	return options, nil
}

// BlobsOf returns the blob store that goes with a Temporal of one's own.
func BlobsOf(s settings.Settings) string { return cmp.Or(s.Blobs, FolderIn(s.Home).Blobs()) }

// KeepsBlobsToItself reports whether other machines cannot be expected to see the blob store.
func KeepsBlobsToItself(s settings.Settings) bool { return blob.IsFolder(BlobsOf(s)) && !s.BlobsShared }

// UnsharedBlobsError refuses a folder as the blob store of several machines.
type UnsharedBlobsError struct{ Evidence, Folder string }

func (e UnsharedBlobsError) Error() string {
	return fmt.Sprintf("%s, and the blob store is the folder %s. Runs keep their inputs, journals and files there, so a worker that cannot see it cannot run them. "+
		"Set DCCTL_BLOBS=s3://bucket/prefix, or DCCTL_BLOBS_SHARED=true if every worker and dcctl sees that same folder", e.Evidence, e.Folder)
}

// isThisMachine judges a gRPC target by its text, and looks up no name.
func isThisMachine(target string) bool {
	if strings.HasPrefix(target, "unix:") || strings.HasPrefix(target, "unix-abstract:") {
		return true
	}
	host := target[strings.LastIndex(target, "/")+1:]
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "" || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func commonOptions(s settings.Settings) durableclause.Options {
	return durableclause.Options{
		TaskQueue: s.TaskQueue, Home: s.Home, Blobs: FolderIn(s.Home).Blobs(), EncryptionKeys: s.EncryptionKeys,
		Defaults: ModelDefaults(s),
	}
}

// ModelDefaults returns the settings' model and prices: the part of RunDefaults that reads no file, and so cannot fail.
func ModelDefaults(s settings.Settings) durableclause.RunOptions {
	return durableclause.RunOptions{Model: s.Model, Budget: s.Budget()}
}

// RunDefaults returns what the settings give every new run, whether dcctl or a program starts it.
// A compactor is checked as a skill is, with these options.
func RunDefaults(s settings.Settings, options check.Options) (durableclause.RunOptions, error) {
	defaults := ModelDefaults(s)
	var err error
	defaults.Compactors, err = skillfile.ReadCompactors(s.Compactors, options)
	if err != nil {
		return defaults, err
	}
	defaults.Profiles, err = skillfile.ReadProfiles(s.Profiles)
	return defaults, err
}
