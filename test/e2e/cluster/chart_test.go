//go:build linux && (amd64 || arm64)

package cluster

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/activities/tools/sandbox/podtest"
	"github.com/durableclause/durableclause/deploy/charttest"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/internal/testkit/oidctest"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// podSkill has a model choose a word, which a command saves. The command then tries the pod's secrets, which must add nothing.
const podSkill = `:- require_sandbox.
	agent_main :- task("Choose a word, in Word.", Word), write_file("word", Word),
		exec(bash("tr a-z A-Z <word >loud; cat /run/secrets/dcctl/* /var/lib/dcctl/config.yaml; cat /proc/1/environ | grep -a DCCTL_HOME"), R),
		read_file("loud", Loud), format(string(Answer), "~w in ~w~w", [Loud, R.backend, R.stdout]), answer(Answer).`

func variables(env []string) map[string]string {
	byName := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		byName[name] = value
	}
	return byName
}

func providerSecret(w *e2e.World) map[string]string {
	return map[string]string{"OPENAI_API_KEY": e2e.APIKey, "OPENAI_BASE_URL": w.Model.URL}
}

func TestTheChartsWorkers(t *testing.T) {
	podtest.NeedsLandlock(t)
	charttest.Program(t, "helm")
	w := e2e.NewWorld(t)
	bucket, bucketEnv := s3test.Start(t)
	keys := w.Dcctl("keys", "new").Exits(0).Stdout
	team := w.AsCluster("pods").With(bucketEnv...).With("DCCTL_BLOBS="+bucket, "DCCTL_ENCRYPTION_KEYS="+keys)
	codecToken := rand.Text() + rand.Text()
	provider := oidctest.Start(t)
	consoleAddress := w.UnusedAddress()
	servers, s3 := w.Stack(), variables(bucketEnv)
	temporal, temporalClient := tlsFront(w, "temporal.example.com", servers.Temporal)
	values := []charttest.Values{charttest.Example(t, "cluster"), charttest.Monitored, charttest.Values(fmt.Sprintf(`
taskQueue: pods
config: {tools: {deny: ["bash:sudo"]}}
temporal: {address: %q, apiKey: {secret: temporal}, ca: {secret: temporal-client}, serverName: temporal.example.com}
nats: {url: %q}
blobs: {url: %q, endpoint: %q}
codec: {enabled: true, origins: ["https://temporal.example.com"], token: {secret: codec}}
console:
  {enabled: true, url: "http://%s/", issuer: %q, clientID: console, users: ["@example.com"], clientSecret: {secret: console}, sessionSecret: {secret: console}}
pods: {env: {AWS_EC2_METADATA_DISABLED: "true"}}`, temporal, servers.NATS, bucket, s3["AWS_ENDPOINT_URL"], consoleAddress, provider.URL))}
	node := kubelet{World: w, release: charttest.Render(t, values...), program: charttest.Build(t, "slim"), console: consoleAddress, secrets: map[string]map[string]string{
		"temporal": {"api-key": string(servers.Secret)}, "nats": {"token": string(servers.Secret)}, "bucket": s3,
		"providers": providerSecret(w), "webhooks": {"webhook.secret": "whsec_bWFkZSB1cA=="},
		"encryption": {"keys": keys}, "codec": {"token": codecToken}, "temporal-client": temporalClient,
		"console": {"client-secret": oidctest.ClientSecret, "session-secret": rand.Text() + rand.Text()},
	}}
	workflows := node.start("workflows")
	model := node.start("model")
	tools := node.start("tools")
	chosen := modeltest.Finish(`"Word": "pod"`)

	// A run is retried once, asks once, and leaves its events in NATS.
	w.Model.Use(modeltest.InTurn(modeltest.Fail(500, "", "not now"), chosen))
	id := team.Start(podSkill)
	team.Pending(id, "req-1")
	team.Dcctl("approve", id).Exits(0)
	team.Dcctl("result", id).Prints("POD in landlock")
	w.RequireWhole(w.Published(servers.NATS, id))
	e2e.Equal(w, "the key that the model saw", w.Model.Requests("")[0].Header.Get("Authorization"), "Bearer "+e2e.APIKey)
	team.Dcctl("submit", w.Skill(`agent_main :- exec(pi_bash(sudo, []), _) -> answer(ran) ; answer(refused).`), "--allow", "bash").Prints("refused")
	w.RequireMentions("the image's version", tools.exec("", "dcctl", "--version").Exits(0).Stdout, "dcctl version "+charttest.Version+" (")
	tools.exec("", "dcctl", "tools").Exits(0, "Commands run in landlock")
	// The scripted model has no price, and the dashboard also shows a cost.
	w.Model.Use(modeltest.Always(chosen))
	team.Dcctl("submit", w.Skill(podSkill), "--allow", "bash", "--model", "gpt-6-luna").Exits(0)
	requireSeries(w, node.release.Queries(t), workflows, model, tools)

	console := node.start("console")
	newVisitor(w).opens("http://"+consoleAddress+"/run?id="+id, http.StatusOK, "ada@example.com", "POD in landlock")

	codec := node.start("codec")
	history := func(flags ...string) string {
		show := exec.CommandContext(t.Context(), charttest.Program(t, "temporal"), append([]string{"workflow", "show", "--workflow-id", id,
			"--address", servers.Temporal, "--api-key", string(servers.Secret), "--tls=false"}, flags...)...)
		show.Env = []string{"HOME=" + w.Dir}
		output, err := show.Output()
		w.Must(err)
		return string(output)
	}
	e2e.Equal(w, "the answer shows without the codec", strings.Contains(history(), "POD in"), false)
	e2e.Equal(w, "the answer shows with it", strings.Contains(history("--codec-endpoint", "http://"+codec.address, "--codec-auth", "Bearer "+codecToken), "POD in"), true)

	// A pod that is told to stop is no longer ready, stays alive, and finishes its call.
	proceed := make(chan struct{})
	w.Model.Use(modeltest.Always(modeltest.Once(proceed, chosen)))
	id = team.Start(podSkill, "--allow", "bash")
	w.UntilCalls(1)
	model.process.Terminate()
	w.Until("the pod not to be ready", func() bool { return !model.passes(model.spec.Containers[0].ReadinessProbe) })
	e2e.Equal(w, "alive while it drains", model.passes(model.spec.Containers[0].LivenessProbe), true)

	// An upgrade to user namespaces replaces the pod that runs commands.
	tools.process.Terminate()
	tools.stopped()
	node.release = charttest.Render(t, append(values, `sandbox: {userNamespaces: true}`)...)
	tools = node.start("tools")
	close(proceed)
	model.stopped()
	team.Dcctl("result", id).Prints("POD in bwrap")
	e2e.Equal(w, "model calls", len(w.Model.Requests("")), 1)
	for _, p := range []*pod{workflows, tools, console, codec} {
		p.process.Terminate()
		p.stopped()
	}
}

var (
	selectorPattern = regexp.MustCompile(`(\w+)\{([^}]*)\}`)
	groupingPattern = regexp.MustCompile(`by \(([^)]*)\)`)
)

// requireSeries requires, for each selector in the queries, a series with its labels and those that the query groups by.
func requireSeries(w *e2e.World, queries []string, pods ...*pod) {
	var series []string
	for _, p := range pods {
		_, metrics := p.get("/metrics")
		series = slices.AppendSeq(series, strings.Lines(metrics))
	}
	addedByPrometheus := regexp.MustCompile(`^(namespace|job|pod|instance)\b`)
	for _, query := range queries {
		var grouped []string
		for _, grouping := range groupingPattern.FindAllStringSubmatch(query, -1) {
			for label := range strings.SplitSeq(grouping[1], ", ") {
				grouped = append(grouped, label+`="`)
			}
		}
		selectors := selectorPattern.FindAllStringSubmatch(query, -1)
		e2e.Equal(w, query+" has a selector", len(selectors) > 0, true)
		for _, selector := range selectors {
			labels := slices.DeleteFunc(append(strings.Split(selector[2], ", "), grouped...), addedByPrometheus.MatchString)
			if !slices.ContainsFunc(series, func(line string) bool {
				isNamed := strings.HasPrefix(line, selector[1]+"{") || strings.HasPrefix(line, selector[1]+" ")
				return isNamed && !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) })
			}) {
				w.Errorf("no worker reports %s with %v", selector[1], labels)
			}
		}
	}
}

func TestTheChartsOnePod(t *testing.T) {
	podtest.NeedsLandlock(t)
	w := e2e.NewWorld(t)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"Word": "pod"`)))
	claim := t.TempDir()
	w.AssignPorts(claim)
	node := kubelet{
		World: w, release: charttest.Render(t, charttest.Example(t, "one-pod")), program: w.Program, claim: claim,
		secrets: map[string]map[string]string{"providers": providerSecret(w)},
	}
	first := node.start("one-pod")
	first.exec(podSkill, "tee", "/tmp/skill.dml").Exits(0)
	first.exec("", "dcctl", "submit", "/tmp/skill.dml", "--allow", "bash").Prints("POD in landlock")

	jar, err := cookiejar.New(nil)
	w.Must(err)
	page, err := (&http.Client{Jar: jar}).Get(strings.TrimSpace(first.exec("", "dcctl", "ui").Exits(0).Stdout))
	w.Must(err)
	defer page.Body.Close()
	e2e.Equal(w, "the UI's status", page.StatusCode, http.StatusOK)

	// The volume carries a run to the next pod.
	first.exec("", "dcctl", "submit", "/tmp/skill.dml", "--detach", "--id", "kept").Prints("kept")
	w.Until("the run to ask", func() bool { return strings.Contains(first.exec("", "dcctl", "inbox").Exits(0).Stdout, "req-1") })
	first.process.Terminate()
	first.stopped()
	second := node.start("one-pod")
	second.exec("", "dcctl", "approve", "kept").Exits(0)
	second.exec("", "dcctl", "result", "kept").Prints("POD in landlock")
	e2e.Equal(w, "model calls", len(w.Model.Requests("")), 2)
	second.process.Terminate()
	second.stopped()
}
