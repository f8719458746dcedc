package charttest

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// Monitored turns on the service monitor, the dashboard and every alert.
const Monitored Values = `monitoring: {serviceMonitor: {enabled: true}, alerts: {enabled: true, costPerHour: 10}, dashboard: {enabled: true}}`

// RuleFile returns the alerts as Prometheus reads them.
func (r Release) RuleFile(t testing.TB) []byte {
	return Get[struct{ Spec json.RawMessage }](t, r, "PrometheusRule/"+Name).Spec
}

// Queries returns the PromQL of the alerts, and of the dashboard with its variables filled in.
func (r Release) Queries(t testing.TB) (queries []string) {
	t.Helper()
	type query struct{ Expr string }
	var (
		alerts    struct{ Groups []struct{ Rules []query } }
		dashboard struct{ Panels []struct{ Targets []query } }
	)
	must(t, json.Unmarshal(r.RuleFile(t), &alerts))
	must(t, json.Unmarshal([]byte(Get[corev1.ConfigMap](t, r, "ConfigMap/"+Name+"-dashboard").Data["dcctl.json"]), &dashboard))
	all := alerts.Groups[0].Rules
	for _, panel := range dashboard.Panels {
		all = append(all, panel.Targets...)
	}
	variables := strings.NewReplacer("$namespace", Namespace, "$job", Name, "$__rate_interval", "1m", "$__range", "1h")
	for _, q := range all {
		queries = append(queries, variables.Replace(q.Expr))
	}
	return queries
}
