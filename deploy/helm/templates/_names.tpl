{{/* Short enough for a suffix, and for the hash that a StatefulSet adds in a label. */}}
{{- define "dcctl.name" -}}
{{ ternary .Release.Name (printf "%s-dcctl" .Release.Name) (contains "dcctl" .Release.Name) | trunc 52 | trimSuffix "-" }}
{{- end }}

{{- define "dcctl.selector" -}}
app.kubernetes.io/name: dcctl
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "dcctl.labels" -}}
{{ include "dcctl.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes root and component. */}}
{{- define "dcctl.componentSelector" -}}
{{ include "dcctl.selector" .root }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{- define "dcctl.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (ternary (include "dcctl.name" .) "default" .Values.serviceAccount.create) }}
{{- end }}

{{/* The component whose pods run commands. */}}
{{- define "dcctl.commandRunner" -}}
{{ ternary "one-pod" "tools" .Values.onePod.enabled }}
{{- end }}

{{/* The values of each role that has a Deployment, by its name, as YAML. */}}
{{- define "dcctl.roles" -}}
{{ merge (ternary (dict "console" .Values.console) dict .Values.console.enabled) .Values.roles | toYaml }}
{{- end }}

{{/* A component's own values over those for every pod, as YAML. Takes root and component. */}}
{{- define "dcctl.settings" -}}
{{- $values := .root.Values }}
{{- $own := get (merge (dict "one-pod" $values.onePod "codec" $values.codec "console" $values.console) $values.roles) .component }}
{{- mergeOverwrite (deepCopy $values.pods) (deepCopy $own) | toYaml }}
{{- end }}
