package deploy

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/durableclause/durableclause/deploy/charttest"
)

const withConsole = `
console:
  enabled: true
  url: https://agents.example.com/team/
  issuer: https://id.example.com
  clientID: console
  clientSecret: {secret: console}
  sessionSecret: {secret: sessions}
  groups: [Claims team, auditors]
`

// everything turns on, over the cluster example, all that Pod Security's "restricted" admits.
const everything = charttest.Monitored + withConsole + `
image: {digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef", pullSecrets: [registry]}
config: {compactors: [short.dml], secrets: {BRAVE: {env: BRAVE_API_KEY, hosts: [api.example.com]}}, tools: {deny: ["bash:sudo"], network: [a.test, "*.b.test"]}}
files: {short.dml: "agent_main.\n"}
temporal: {apiKey: {secret: temporal}, ca: {secret: temporal-ca}, serverName: temporal.example.com}
nats: {credentials: {secret: nats}, ca: {secret: nats-tls}, clientCertificate: {secret: nats-tls}}
telemetry: {endpoint: "http://collector.monitoring.svc:4318"}
serviceAccount: {annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::1:role/dcctl"}}
codec: {enabled: true, origins: ["https://temporal.example.com"], token: {secret: codec}}
networkPolicy: {internet: {ipv6: true}, clusterRanges: [203.0.113.0/24, "2001:db8:1::/48"]}
pods:
  env: {OTEL_SERVICE_NAME: agents, WHO: all}
  labels: {team: agents}
  nodeSelector: {pool: general}
  tolerations: [{key: agents, operator: Exists}]
roles:
  workflows: {autoscaling: {enabled: true}, disruptionBudget: {maxUnavailable: 25%}}
  model:
    autoscaling:
      enabled: true
      metrics: [{type: Pods, pods: {metric: {name: dml_calls_in_flight}, target: {type: AverageValue, averageValue: "50"}}}]
  tools:
    env: {WHO: tools}
    secretEnv: {BRAVE_API_KEY: {secret: brave, key: key}}
    nodeSelector: {pool: commands}
    volumes: [{name: toolchain, persistentVolumeClaim: {claimName: toolchain}}]
    volumeMounts: [{name: toolchain, mountPath: /opt/toolchain, readOnly: true}]
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestLint(t *testing.T) {
	t.Parallel()
	cluster := charttest.Example(t, "cluster")
	for _, values := range [][]charttest.Values{nil, {cluster}, {cluster, everything}, {charttest.Example(t, "one-pod")}} {
		_, err := charttest.Helm(t, []string{"lint", "--strict", "."}, values...)
		must(t, err)
	}
}

func TestMistakenValuesAreRefused(t *testing.T) {
	t.Parallel()
	for values, want := range map[charttest.Values]string{
		`replicas: 3`:                    "replicas",
		`roles: {tools: {replica: 3}}`:   "/roles/tools/replica",
		`roles: {tool: {replicas: 3}}`:   "'tool'",
		`config: {tools: {denny: [rm]}}`: "denny",
		`config: {nats_url: elsewhere}`:  "nats_url",
		`files: {config.yaml: ""}`:       "config.yaml",
		`port: 70000`:                    "/port",
		`pods: {user: 0}`:                "/pods/user",
		`image: {tag: ""}`:               "image.tag",
		`temporal: {address: ""}`:        "temporal.address",
		`blobs: {url: /data}`:            "/blobs/url",
		`onePod: {enabled: true}`:        "its own servers",

		`nats: {url: "nats://me:word@nats:4222"}`:                              "/nats/url",
		`pods: {env: {OPENAI_API_KEY: made-up}}`:                               "OPENAI_API_KEY",
		`roles: {tools: {env: {DCCTL_ROLES: model}}}`:                          "DCCTL_ROLES",
		`pods: {secretEnv: {ANTHROPIC_API_KEY: {secret: s, key: k}}}`:          "would reach the pods that run commands",
		`pods: {volumes: [{name: v, secret: {secretName: providers}}]}`:        "would put providers.secret",
		`roles: {workflows: {memoryMiB: 1024}}`:                                "memoryMiB",
		`roles: {workflows: {memoryMiB: 4096}}`:                                "must be above memoryMiB",
		`roles: {model: {autoscaling: {minReplicas: 11}}}`:                     "above maxReplicas",
		`codec: {enabled: true, origins: ["https://ui"]}`:                      "codec.token.secret",
		`codec: {enabled: true, origins: ["https://ui"], issuer: "https://i"}`: "codec.audience",
		`networkPolicy: {egress: [{ports: [{port: 80}]}]}`:                     "/networkPolicy/egress/0",
		`monitoring: {alerts: {enabled: true}}`:                                "needs monitoring.serviceMonitor",
	} {
		if _, err := charttest.Helm(t, []string{"template", "."}, charttest.Example(t, "cluster"), values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", values, err, want)
		}
	}
}

var secretName = regexp.MustCompile(`"(?:secretKeyRef|secretRef|secret)":\{"(?:name|secretName)":"([^"]+)"`)

func TestEachPodGetsOnlyItsSecrets(t *testing.T) {
	t.Parallel()
	release := charttest.Render(t, charttest.Example(t, "cluster"), everything)
	const servers = "bucket encryption nats nats-tls temporal temporal-ca temporal-client"
	for component, want := range map[string]string{
		"workflows": servers + " webhooks", "model": "providers " + servers, "tools": "brave " + servers, "codec": "bucket codec encryption",
		"console": "console sessions " + servers,
	} {
		pod := release.Pod(t, component).Spec
		text, err := json.Marshal(pod)
		must(t, err)
		var names []string
		for _, match := range secretName.FindAllStringSubmatch(string(text), -1) {
			names = append(names, match[1])
		}
		slices.Sort(names)
		names = slices.Compact(names)
		if !slices.Equal(names, slices.Sorted(strings.FieldsSeq(want))) {
			t.Errorf("%s has the secrets %v, want %s", component, names, want)
		}
		equal(t, component+" has a token", *pod.AutomountServiceAccountToken, false)
		equal(t, component+" has a read-only root", *pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem, true)
	}
	for name := range release {
		equal(t, name+" is a Secret", strings.HasPrefix(name, "Secret/"), false)
	}
}

func TestARolesValuesGoOverThoseForEveryPod(t *testing.T) {
	t.Parallel()
	release := charttest.Render(t, charttest.Example(t, "cluster"), everything)
	for component, want := range map[string]string{"workflows": "all general", "model": "all general", "tools": "tools commands"} {
		pod := release.Pod(t, component).Spec
		env := pod.Containers[0].Env
		who := env[slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == "WHO" })]
		equal(t, component, who.Value+" "+pod.NodeSelector["pool"], want)
	}
}
