{{- if .Values.onePod.enabled }}
{{- $it := dict "root" . "component" "one-pod" }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "dcctl.name" . }}
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ include "dcctl.name" . }}
  # Otherwise an upgrade cannot replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "dcctl.componentSelector" $it | nindent 6 }}
  template: {{- include "dcctl.pod" $it | nindent 4 }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.onePod.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.onePod.storage.size }}}
{{- end }}
