{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $callers := dict "workers" $policy.metricsFrom }}
{{- if .Values.codec.enabled }}{{ $_ := set $callers "codec" $policy.codecFrom }}{{ end }}
{{- range $pods, $peers := $callers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "dcctl.name" $ }}-{{ $pods }}
  labels: {{- include "dcctl.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "dcctl.selector" $ | nindent 6 }}
      dcctl/worker: {{ eq $pods "workers" | quote }}
  policyTypes: [Ingress]
  {{- with $peers }}
  ingress:
    - from: {{- toYaml . | nindent 8 }}
      ports: [{protocol: TCP, port: {{ int $.Values.port }}}]
  {{- end }}
{{- end }}
{{- if .Values.console.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "dcctl.name" . }}-console
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "dcctl.componentSelector" (dict "root" . "component" "console") | nindent 6 }}
  policyTypes: [Ingress]
  {{- with $policy.consoleFrom }}
  ingress:
    - from: {{- toYaml . | nindent 8 }}
      ports: [{protocol: TCP, port: {{ int $.Values.console.port }}}]
  {{- end }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "dcctl.name" . }}-commands
  labels: {{- include "dcctl.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "dcctl.componentSelector" (dict "root" . "component" (include "dcctl.commandRunner" .)) | nindent 6 }}
  policyTypes: [Egress]
  egress:
    {{- with $policy.dns }}
    - to: {{- toYaml . | nindent 8 }}
      ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
    {{- end }}
    {{- $ipv4 := include "dcctl.closedIPv4" . | fromYamlArray }}
    {{- $ipv6 := include "dcctl.closedIPv6" . | fromYamlArray }}
    {{- range $policy.clusterRanges }}
      {{- if contains ":" . }}{{ $ipv6 = append $ipv6 . }}{{ else }}{{ $ipv4 = append $ipv4 . }}{{ end }}
    {{- end }}
    {{- if $policy.internet.ipv4 }}
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: {{ toJson $ipv4 }}}
    {{- end }}
    {{- if $policy.internet.ipv6 }}
    - to:
        - ipBlock: {cidr: "::/0", except: {{ toJson $ipv6 }}}
    {{- end }}
    {{- $addresses := dict "temporal" .Values.temporal.address "nats" .Values.nats.url "blobs" .Values.blobs.endpoint "telemetry" .Values.telemetry.endpoint }}
    {{- range $server, $address := $addresses }}
      {{- range get $policy.servers $server }}
    - {{ toJson . }}
      {{- else }}
        {{- range splitList "," $address | compact }}
          {{- include "dcctl.egressTo" . | indent 4 }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- range $policy.egress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
