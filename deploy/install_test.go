package deploy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/durableclause/durableclause/deploy/charttest"
)

// namespace is one in which a Pod Security level is enforced.
type namespace struct {
	*testing.T
	server apiServer
	name   string
}

func (s apiServer) namespace(t *testing.T, name, level string) namespace {
	n := namespace{T: t, server: s, name: name}
	n.kubectl(fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q,
		"labels": {"pod-security.kubernetes.io/enforce": %q}}}`, name, level), "create", "-f-")
	return n
}

func (n namespace) kubectl(input string, args ...string) string {
	n.Helper()
	output, err := n.server.kubectl(n.T, input, append(args, "--namespace", n.name)...)
	must(n.T, err)
	return strings.TrimSpace(output)
}

func (n namespace) helm(line string, values ...charttest.Values) string {
	n.Helper()
	output, err := charttest.Helm(n.T, append(strings.Fields(line), "--kubeconfig", n.server.kubeconfig, "--namespace", n.name), values...)
	must(n.T, err)
	if strings.Contains(output, "Warning:") {
		n.Errorf("the API server warns: %s", output)
	}
	return output
}

// each lists a field of all objects of some kinds, in the order of their names.
func (n namespace) each(kinds, field string) string {
	n.Helper()
	return n.kubectl("", "get", kinds, "-o", "jsonpath={.items[*]."+field+"}")
}

// refusedPods asks for a pod of each workload, as its controller would, since only pods meet Pod Security.
func (n namespace) refusedPods() (refusals []string) {
	var workloads appsv1.StatefulSetList
	must(n.T, json.Unmarshal([]byte(n.kubectl("", "get", "deployments,statefulsets", "-o", "json")), &workloads))
	equal(n.T, "there are workloads", len(workloads.Items) > 0, true)
	for _, workload := range workloads.Items {
		pod := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: workload.Spec.Template.ObjectMeta, Spec: workload.Spec.Template.Spec}
		pod.Name = workload.Name
		for _, claim := range workload.Spec.VolumeClaimTemplates {
			source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
		}
		text, err := json.Marshal(pod)
		must(n.T, err)
		if _, err := n.server.kubectl(n.T, string(text), "create", "--dry-run=server", "-f-", "--namespace", n.name); err != nil {
			refusals = append(refusals, err.Error())
		}
	}
	return refusals
}

func (n namespace) admitsAllPods() {
	n.Helper()
	equal(n.T, "refused pods", strings.Join(n.refusedPods(), "\n"), "")
}

// addOperatorKinds defines the Prometheus operator's kinds without their schemas.
func (n namespace) addOperatorKinds() {
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		n.kubectl(fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {plural: %[1]ss, kind: %[2]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`,
			strings.ToLower(kind), kind), "create", "-f-")
	}
	n.kubectl("", "wait", "--for=condition=Established", "crd", "--all")
}

func TestInstallAndUpgrade(t *testing.T) {
	t.Parallel()
	server := startAPIServer(t)
	cluster := charttest.Example(t, "cluster")

	t.Run("a cluster's workers", func(t *testing.T) {
		n := server.namespace(t, "agents", "restricted")
		n.helm("install dcctl .", cluster)
		equal(t, "deployments", n.each("deployments", "metadata.name"), "dcctl-model dcctl-tools dcctl-workflows")
		n.admitsAllPods()

		n.helm("upgrade dcctl .", cluster)
		equal(t, "generations after no change", n.each("deployments", "metadata.generation"), "1 1 1")
		const checksum = "spec.template.metadata.annotations.checksum/config"
		first := strings.Fields(n.each("deployments", checksum))[0]
		n.helm("upgrade dcctl .", cluster, `config: {cached_runs: 100}`)
		equal(t, "config.yaml", n.each("configmaps", `data.config\.yaml`), "cached_runs: 100\nlimits:\n  gpt-6-luna:\n    requests_per_minute: 300")
		equal(t, "pods with the first settings", strings.Count(n.each("deployments", checksum), first), 0)

		n.addOperatorKinds()
		notes := n.helm("upgrade dcctl .", cluster, everything)
		equal(t, "the notes have the redirect address", strings.Contains(notes, "https://agents.example.com/team/auth/callback"), true)
		equal(t, "what was added", n.each("hpa,servicemonitors,prometheusrules", "kind"), "HorizontalPodAutoscaler HorizontalPodAutoscaler ServiceMonitor PrometheusRule")
		n.admitsAllPods()
		n.kubectl("", "patch", "deployment/dcctl-model", "--subresource=scale", "--type=merge", `--patch={"spec": {"replicas": 7}}`)
		n.helm("upgrade dcctl .", cluster, everything, `log: {level: debug}`)
		equal(t, "the autoscaler's replicas", n.kubectl("", "get", "deployment/dcctl-model", "-o=jsonpath={.spec.replicas}"), "7")

		n.helm("rollback dcctl 1")
		equal(t, "pods with the first settings", strings.Count(n.each("deployments", checksum), first), 3)
		n.helm("uninstall dcctl")
		equal(t, "what is left", n.each("deployments,services,configmaps,networkpolicies,pdb,hpa,serviceaccounts", "metadata.name"), "")
	})

	t.Run("one pod", func(t *testing.T) {
		n := server.namespace(t, "trial", "restricted")
		onePod := charttest.Example(t, "one-pod")
		notes := n.helm("install try .", onePod)
		equal(t, "the notes name the pod", strings.Contains(notes, "kubectl -n trial port-forward try-dcctl-0 8233"), true)
		n.helm("upgrade try .", onePod, `image: {tag: newer}`)
		equal(t, "the image", n.each("deployments,statefulsets", "spec.template.spec.containers[0].image"), "registry.example.com/dcctl:newer")
		n.admitsAllPods()
	})

	t.Run("user namespaces", func(t *testing.T) {
		const nested = `sandbox: {userNamespaces: true}`
		n := server.namespace(t, "nested", "privileged")
		n.helm("install "+strings.Repeat("n", 53)+" .", cluster, nested)
		n.admitsAllPods()
		equal(t, "/proc", n.each("deployments", "spec.template.spec.containers[0].securityContext.procMount"), "Unmasked")

		strict := server.namespace(t, "strict", "restricted")
		_, err := charttest.Helm(t, []string{"install", "dcctl", ".", "--kubeconfig", server.kubeconfig, "--namespace", strict.name}, cluster, nested)
		must(t, err)
		if refusals := strict.refusedPods(); len(refusals) != 1 || !strings.Contains(refusals[0], `"dcctl-tools" is forbidden: violates PodSecurity`) {
			t.Errorf("want only the pods that run commands refused, got %q", refusals)
		}
	})
}
