apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "dcctl.name" . }}
  labels: {{- include "dcctl.labels" . | nindent 4 }}
data: {{ include "dcctl.homeFiles" . }}
