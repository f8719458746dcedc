// Package charttest renders the Helm chart and reads the Dockerfile, for tests.
package charttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/durableclause/durableclause/internal/testkit/checkout"
)

// The release that Render makes, whose objects' names start with Name.
const (
	Name      = "dcctl"
	Namespace = "agents"
)

// Program returns a program's path. Without it, it skips the test, or fails it if CI is set.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("this test needs %s on PATH", name)
	} else if err != nil {
		t.Skipf("this test needs %s on PATH; .ci/run installs it", name)
	}
	return path
}

// Values is the text of a values file.
type Values string

// Example returns one of the chart's examples.
func Example(t testing.TB, name string) Values {
	t.Helper()
	text, err := os.ReadFile(checkout.Path(t, "deploy", "helm", "examples", name+".yaml"))
	must(t, err)
	return Values(text)
}

// Helm runs helm in the chart's folder, with none of the user's settings. Its error holds what helm said.
func Helm(t testing.TB, args []string, values ...Values) (string, error) {
	t.Helper()
	home := t.TempDir()
	command := exec.CommandContext(t.Context(), Program(t, "helm"), args...)
	for i, text := range values {
		path := filepath.Join(home, fmt.Sprint(i, ".yaml"))
		must(t, os.WriteFile(path, []byte(text), 0o600))
		command.Args = append(command.Args, "--values", path)
	}
	var stdout, stderr bytes.Buffer
	command.Dir = checkout.Path(t, "deploy", "helm")
	command.Env = []string{"HOME=" + home}
	command.Stdout = &stdout
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("helm %s: %w\n%s%s", args[0], err, &stdout, &stderr)
	}
	return stdout.String() + stderr.String(), nil
}

// Release is the chart's objects as JSON, by "Kind/name".
type Release map[string]json.RawMessage

// Render applies values in order.
func Render(t testing.TB, values ...Values) Release {
	t.Helper()
	manifest, err := Helm(t, []string{"template", Name, ".", "--namespace", Namespace}, values...)
	must(t, err)
	release := Release{}
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		object, err := yaml.YAMLToJSONStrict([]byte(document))
		must(t, err)
		var head metav1.PartialObjectMetadata
		must(t, json.Unmarshal(object, &head))
		release[head.Kind+"/"+head.Name] = object
	}
	return release
}

// Get returns an object of a release.
func Get[T any](t testing.TB, release Release, kindAndName string) (object T) {
	t.Helper()
	if release[kindAndName] == nil {
		t.Fatalf("the release has no %s", kindAndName)
	}
	must(t, json.Unmarshal(release[kindAndName], &object))
	return object
}

// Pod returns the template for the pods of a role, "console", "codec" or "one-pod".
func (r Release) Pod(t testing.TB, component string) corev1.PodTemplateSpec {
	t.Helper()
	if component == "one-pod" {
		return Get[appsv1.StatefulSet](t, r, "StatefulSet/"+Name).Spec.Template
	}
	return Get[appsv1.Deployment](t, r, "Deployment/"+Name+"-"+component).Spec.Template
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
