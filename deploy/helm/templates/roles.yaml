{{- if not .Values.onePod.enabled }}
{{- range $component, $role := include "dcctl.roles" . | fromYaml }}
{{- $it := dict "root" $ "component" $component }}
{{- $name := printf "%s-%s" (include "dcctl.name" $) $component }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "dcctl.labels" $ | nindent 4 }}
spec:
  {{- if not $role.autoscaling.enabled }}
  replicas: {{ int $role.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "dcctl.componentSelector" $it | nindent 6 }}
  template: {{- include "dcctl.pod" $it | nindent 4 }}
{{- with $role.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
  labels: {{- include "dcctl.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ int .minReplicas }}
  maxReplicas: {{ int .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ int .cpuPercent }}}
    {{- range .metrics }}
    - {{ toJson . }}
    {{- end }}
  behavior:
    # A pod that goes hands back its calls, and its runs are replayed elsewhere.
    scaleDown:
      policies: [{type: Pods, value: 1, periodSeconds: 60}]
{{- end }}
{{- end }}
{{- if $role.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "dcctl.labels" $ | nindent 4 }}
spec:
  maxUnavailable: {{ $role.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "dcctl.componentSelector" $it | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}
