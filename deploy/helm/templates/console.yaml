{{- /* Its Deployment is among those of the roles. */}}
{{- if .Values.console.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "dcctl.name" . }}-console
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  selector: {{- include "dcctl.componentSelector" (dict "root" . "component" "console") | nindent 4 }}
  ports:
    - {name: console, port: 80, targetPort: console}
{{- end }}
