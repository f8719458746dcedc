package deploy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/durableclause/durableclause/deploy/charttest"
)

func TestAlertsAndQueries(t *testing.T) {
	t.Parallel()
	promtool := charttest.Program(t, "promtool")
	folder := t.TempDir()
	release := charttest.Render(t, charttest.Example(t, "cluster"), charttest.Monitored)
	queries := []byte("groups:\n- name: queries\n  rules:\n")
	for i, query := range release.Queries(t) {
		queries = fmt.Appendf(queries, "  - {record: query%d, expr: %q}\n", i, query)
	}
	must(t, os.CopyFS(folder, os.DirFS("testdata")))
	must(t, os.WriteFile(filepath.Join(folder, "queries.yaml"), queries, 0o600))
	must(t, os.WriteFile(filepath.Join(folder, "alerts.yaml"), release.RuleFile(t), 0o600))
	for _, args := range [][]string{{"check", "rules", "alerts.yaml", "queries.yaml"}, {"test", "rules", "alerts_test.yaml"}} {
		command := exec.CommandContext(t.Context(), promtool, args...)
		command.Dir = folder
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, output)
		}
	}
}

func TestTheServiceMonitorFindsTheWorkers(t *testing.T) {
	t.Parallel()
	release := charttest.Render(t, charttest.Example(t, "cluster"), everything)
	monitor := charttest.Get[struct {
		Spec struct {
			Selector  metav1.LabelSelector
			Endpoints []struct{ Port string }
		}
	}](t, release, "ServiceMonitor/dcctl").Spec
	service := charttest.Get[corev1.Service](t, release, "Service/dcctl")
	equal(t, "it selects the service", selects(t, &monitor.Selector, service.Labels), true)
	equal(t, "its port", monitor.Endpoints[0].Port, service.Spec.Ports[0].Name)
	for _, component := range []string{"workflows", "model", "tools", "codec"} {
		pod := release.Pod(t, component)
		equal(t, component+" is scraped", labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)), component != "codec")
		equal(t, component+"'s port", pod.Spec.Containers[0].Ports[0].Name, service.Spec.Ports[0].TargetPort.StrVal)
	}
}
