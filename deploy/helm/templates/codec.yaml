{{- if .Values.codec.enabled }}
{{- $it := dict "root" . "component" "codec" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "dcctl.name" . }}-codec
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.codec.replicas }}
  selector:
    matchLabels: {{- include "dcctl.componentSelector" $it | nindent 6 }}
  template: {{- include "dcctl.pod" $it | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "dcctl.name" . }}-codec
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  selector: {{- include "dcctl.componentSelector" $it | nindent 4 }}
  ports:
    - {name: codec, port: 80, targetPort: http}
{{- end }}
