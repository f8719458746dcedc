package deploy

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/durableclause/durableclause/deploy/charttest"
)

func TestAConsoleThatWouldNotStartIsRefused(t *testing.T) {
	t.Parallel()
	for values, want := range map[charttest.Values]string{
		`console: {url: ""}`:                          "needs console.url",
		`console: {sessionSecret: {secret: ""}}`:      "console.sessionSecret.secret",
		`console: {groups: []}`:                       "say whom the console admits",
		`console: {url: "http://agents.example.com"}`: "/console/url",
		`console: {url: "https://example.com/?a=b"}`:  "/console/url",
		`console: {issuer: "http://id.example.com"}`:  "/console/issuer",
		`console: {users: ["*@example.com"]}`:         "/console/users/0",
		`console: {groups: ["cn=a,dc=b"]}`:            "/console/groups/0",
		`console: {clientSecret: hunter2}`:            "/console/clientSecret",
		`console: {port: 8080}`:                       "must differ from port",
		`console: {autoscaling: {minReplicas: 11}}`:   " console.autoscaling: minReplicas",

		`pods: {secretEnv: {DCCTL_CONSOLE_SESSION_SECRET: {secret: s, key: k}}}`:                "would reach the pods that run commands",
		`pods: {volumes: [{name: v, secret: {secretName: sessions}}]}`:                          "would put console.sessionSecret",
		`{onePod: {enabled: true}, temporal: {address: ""}, nats: {url: ""}, blobs: {url: ""}}`: "onePod has its own console",
	} {
		_, err := charttest.Helm(t, []string{"template", "."}, charttest.Example(t, "cluster"), withConsole, values)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", values, err, want)
		}
	}
}

func TestThereIsNoConsoleByDefault(t *testing.T) {
	t.Parallel()
	for name, object := range charttest.Render(t, charttest.Example(t, "cluster")) {
		equal(t, name+" mentions it", strings.Contains(strings.ToLower(string(object)), "console"), false)
	}
}

func TestEveryWorkerCanLinkToTheConsole(t *testing.T) {
	t.Parallel()
	release := charttest.Render(t, charttest.Example(t, "cluster"), withConsole)
	for _, component := range []string{"workflows", "model", "tools", "console"} {
		link := corev1.EnvVar{Name: "DCCTL_CONSOLE_URL", Value: "https://agents.example.com/team/"}
		equal(t, component+" has the address", slices.Contains(release.Pod(t, component).Spec.Containers[0].Env, link), true)
	}
}

func TestTheConsolesServiceLeadsOnlyToItsPages(t *testing.T) {
	t.Parallel()
	release := charttest.Render(t, charttest.Example(t, "cluster"), withConsole, `
console: {port: 9000}
networkPolicy: {consoleFrom: [{namespaceSelector: {matchLabels: {team: ingress}}}]}`)
	service := charttest.Get[corev1.Service](t, release, "Service/dcctl-console").Spec
	policy := charttest.Get[networkingv1.NetworkPolicy](t, release, "NetworkPolicy/dcctl-console").Spec
	for component, isConsole := range map[string]bool{"console": true, "tools": false} {
		pod := labels.Set(release.Pod(t, component).Labels)
		equal(t, "the Service selects "+component, labels.SelectorFromSet(service.Selector).Matches(pod), isConsole)
		equal(t, "the policy selects "+component, selects(t, &policy.PodSelector, pod), isConsole)
	}
	container := release.Pod(t, "console").Spec.Containers[0]
	target := corev1.ContainerPort{Name: service.Ports[0].TargetPort.StrVal, ContainerPort: 9000}
	equal(t, "the Service's ports", len(service.Ports), 1)
	equal(t, "the pod has the Service's port", slices.Contains(container.Ports, target), true)
	equal(t, "it listens there", slices.Contains(container.Env, corev1.EnvVar{Name: "DCCTL_CONSOLE_LISTEN", Value: ":9000"}), true)
	equal(t, "the policy's port", policy.Ingress[0].Ports[0].Port.IntVal, 9000)
	equal(t, "the policy's peer", policy.Ingress[0].From[0].NamespaceSelector.MatchLabels["team"], "ingress")
}
