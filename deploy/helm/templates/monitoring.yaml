{{- $name := include "dcctl.name" . -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "dcctl.selector" . | nindent 4 }}
    dcctl/worker: "true"
  ports:
    - {name: metrics, port: {{ int .Values.port }}, targetPort: http}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{- merge (include "dcctl.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "dcctl.selector" $ | nindent 6 }}
  endpoints:
    - {port: metrics, path: /metrics, interval: {{ .interval }}}
{{- end }}
{{- end }}
{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- merge (include "dcctl.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec: {{- include "dcctl.alerts" $ | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{- merge (include "dcctl.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
data:
  dcctl.json: | {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
