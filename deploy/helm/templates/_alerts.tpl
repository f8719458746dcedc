{{/* A Prometheus rule file. Every workflows worker reports the same gauges of the queue, so those are taken by max. */}}
{{- define "dcctl.alerts" -}}
{{- $limits := .Values.monitoring.alerts }}
{{- $ours := printf `namespace="%s", job="%s"` .Release.Namespace (include "dcctl.name" .) -}}
groups:
  - name: dcctl
    rules:
      - alert: DcctlNotReporting
        expr: absent(dml_queue_workers{ {{- $ours -}} })
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No workflows worker reports on the task queue. They are down, cannot reach Temporal, or are not scraped.
      - alert: DcctlRoleHasNoWorker
        expr: max by (namespace, job, role) (dml_queue_workers{ {{- $ours -}} }) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker has the role {{ "{{ $labels.role }}" }}. Runs that need it wait.
      - alert: DcctlWorkIsWaiting
        expr: max by (namespace, job, role) (dml_queue_backlog_age_seconds{ {{- $ours -}} }) > {{ int $limits.backlogSeconds }}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Work for the role {{ "{{ $labels.role }}" }} has waited {{ "{{ $value | humanizeDuration }}" }}. It needs more workers.
      - alert: DcctlRunsAreFailing
        expr: |
          100 * sum by (namespace, job, skill) (increase(dml_runs_ended_total{ {{- $ours }}, status="failed"}[15m]))
            / sum by (namespace, job, skill) (increase(dml_runs_ended_total{ {{- $ours -}} }[15m])) > {{ $limits.failedRunsPercent }}
          and sum by (namespace, job, skill) (increase(dml_runs_ended_total{ {{- $ours }}, status="failed"}[15m])) >= 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Of the runs of {{ "{{ $labels.skill }}" }}, {{ `{{ printf "%.0f" $value }}` }}% fail.
      - alert: DcctlModelCallsAreRetried
        expr: |
          sum by (namespace, job) (increase(dml_retries_total{ {{- $ours }}, kind="model"}[15m])) >= 10
          unless 100 * sum by (namespace, job) (increase(dml_retries_total{ {{- $ours }}, kind="model"}[15m]))
            <= {{ $limits.modelRetriesPercent }} * sum by (namespace, job) (increase(dml_step_duration_seconds_count{ {{- $ours }}, kind="model"}[15m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Model calls were retried {{ `{{ printf "%.0f" $value }}` }} times in 15 minutes. A provider is failing or limiting them.
      {{- if $limits.costPerHour }}
      - alert: DcctlSpendingIsHigh
        expr: sum by (namespace, job) (increase(dml_cost_total{ {{- $ours -}} }[1h])) > {{ $limits.costPerHour }}
        labels: {severity: warning}
        annotations:
          summary: Model calls cost {{ `{{ printf "%.2f" $value }}` }} in the last hour.
      {{- end }}
{{- end }}
