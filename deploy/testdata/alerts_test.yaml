# promtool's tests of the alerts, as the chart renders them for the release dcctl in the namespace agents.
rule_files: [alerts.yaml]
tests:
  - name: a healthy release beside a sick one
    interval: 1m
    input_series:
      - {series: 'dml_queue_workers{namespace="agents", job="dcctl", role="tools"}', values: 2x60}
      - {series: 'dml_queue_workers{namespace="other", job="dcctl", role="tools"}', values: 0x60}
      - {series: 'dml_queue_backlog_age_seconds{namespace="agents", job="dcctl", role="tools", pod="a"}', values: 100x60}
      - {series: 'dml_queue_backlog_age_seconds{namespace="agents", job="dcctl", role="tools", pod="b"}', values: 100x60}
      - {series: 'dml_runs_ended_total{namespace="agents", job="dcctl", skill="busy", status="completed"}', values: 0+9x60}
      - {series: 'dml_runs_ended_total{namespace="agents", job="dcctl", skill="busy", status="failed"}', values: 0+1x60}
      - {series: 'dml_runs_ended_total{namespace="agents", job="dcctl", skill="rare", status="failed"}', values: 0+0.1x60}
      - {series: 'dml_retries_total{namespace="agents", job="dcctl", kind="model"}', values: 0+2x60}
      - {series: 'dml_retries_total{namespace="agents", job="dcctl", kind="tool"}', values: 0+50x60}
      - {series: 'dml_step_duration_seconds_count{namespace="agents", job="dcctl", kind="model"}', values: 0+10x60}
      - {series: 'dml_cost_total{namespace="agents", job="dcctl", model="m"}', values: 0+0.1x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}

  - name: the workflows workers go
    interval: 1m
    input_series:
      - {series: 'dml_queue_workers{namespace="agents", job="dcctl", role="tools"}', values: 2 2 stale}
    alert_rule_test:
      - {alertname: DcctlNotReporting, eval_time: 6m}
      - alertname: DcctlNotReporting
        eval_time: 7m
        exp_alerts:
          - exp_labels: {namespace: agents, job: dcctl, severity: critical}
            exp_annotations: {summary: "No workflows worker reports on the task queue. They are down, cannot reach Temporal, or are not scraped."}

  - name: a role has no worker, and its work waits
    interval: 1m
    input_series:
      - {series: 'dml_queue_workers{namespace="agents", job="dcctl", role="model", pod="a"}', values: 0x20}
      - {series: 'dml_queue_workers{namespace="agents", job="dcctl", role="model", pod="b"}', values: 0x20}
      - {series: 'dml_queue_backlog_age_seconds{namespace="agents", job="dcctl", role="model"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: DcctlRoleHasNoWorker, eval_time: 4m}
      - alertname: DcctlRoleHasNoWorker
        eval_time: 5m
        exp_alerts:
          - exp_labels: {namespace: agents, job: dcctl, role: model, severity: critical}
            exp_annotations: {summary: No worker has the role model. Runs that need it wait.}
      - {alertname: DcctlWorkIsWaiting, eval_time: 12m}
      - alertname: DcctlWorkIsWaiting
        eval_time: 13m
        exp_alerts:
          - exp_labels: {namespace: agents, job: dcctl, role: model, severity: warning}
            exp_annotations: {summary: Work for the role model has waited 13m 0s. It needs more workers.}

  - name: a skill fails, and costs too much
    interval: 1m
    input_series:
      - {series: 'dml_runs_ended_total{namespace="agents", job="dcctl", skill="triage", status="completed"}', values: 0+3x60}
      - {series: 'dml_runs_ended_total{namespace="agents", job="dcctl", skill="triage", status="failed"}', values: 0+1x60}
      - {series: 'dml_cost_total{namespace="agents", job="dcctl", model="m", pod="a"}', values: 0+0.1x60}
      - {series: 'dml_cost_total{namespace="agents", job="dcctl", model="m", pod="b"}', values: 0+0.1x60}
    alert_rule_test:
      - alertname: DcctlRunsAreFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {namespace: agents, job: dcctl, skill: triage, severity: warning}
            exp_annotations: {summary: "Of the runs of triage, 25% fail."}
      - alertname: DcctlSpendingIsHigh
        eval_time: 60m
        exp_alerts:
          - exp_labels: {namespace: agents, job: dcctl, severity: warning}
            exp_annotations: {summary: Model calls cost 12.00 in the last hour.}

  - name: a provider is down, so that no model step has ever ended
    interval: 1m
    input_series:
      - {series: 'dml_retries_total{namespace="agents", job="dcctl", kind="model"}', values: 0+2x30}
    alert_rule_test:
      - alertname: DcctlModelCallsAreRetried
        eval_time: 30m
        exp_alerts:
          - exp_labels: {namespace: agents, job: dcctl, severity: warning}
            exp_annotations: {summary: Model calls were retried 30 times in 15 minutes. A provider is failing or limiting them.}
