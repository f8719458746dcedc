{{/* The template of a component's pods. Takes root and component. */}}
{{- define "dcctl.pod" -}}
{{- $values := .root.Values }}
{{- $settings := include "dcctl.settings" . | fromYaml }}
{{- $environment := include "dcctl.environment" . | fromYaml }}
{{- $isWorker := ne .component "codec" }}
{{- $isConsole := eq .component "console" }}
{{- $secondsBeforeStop := ternary 5 0 $isConsole }}
{{- $hasUserNamespace := and $values.sandbox.userNamespaces (eq .component (include "dcctl.commandRunner" .root)) }}
{{- $signsWebhooks := and $values.webhooks.secret (has .component (list "workflows" "one-pod")) -}}
metadata:
  labels:
    {{- merge (include "dcctl.componentSelector" . | fromYaml) (dict "dcctl/worker" (toString $isWorker)) $settings.labels | toYaml | nindent 4 }}
  {{- $annotations := $settings.annotations }}
  {{- if $isWorker }}
    {{- $_ := set $annotations "checksum/config" (include "dcctl.homeFiles" .root | sha256sum) }}
  {{- end }}
  {{- with $annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "dcctl.serviceAccount" .root | quote }}
  automountServiceAccountToken: {{ $values.serviceAccount.mountToken }}
  # A Service named nats or temporal would otherwise set variables that dcctl reads.
  enableServiceLinks: false
  # A worker exits within 5 seconds of the end of its drain.
  terminationGracePeriodSeconds: {{ add $secondsBeforeStop $values.drainSeconds 10 }}
  {{- if $hasUserNamespace }}
  hostUsers: false
  {{- end }}
  securityContext:
    runAsNonRoot: true
    {{- with $settings.user }}
    runAsUser: {{ int . }}
    runAsGroup: {{ int . }}
    fsGroup: {{ int . }}
    {{- end }}
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" "runtimeClassName" }}
  {{- with get $settings $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if not $settings.topologySpreadConstraints }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "dcctl.componentSelector" . | nindent 10 }}
  {{- end }}
  containers:
    - name: dcctl
      {{- with $values.image }}
      image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag }}{{ end }}"
      imagePullPolicy: {{ .pullPolicy }}
      {{- end }}
      {{- if eq .component "codec" }}
      args: [codec, --listen, ":{{ int $values.port }}"]
      {{- else if eq .component "one-pod" }}
      args: [up, --foreground]
      {{- else }}
      args: [worker]
      {{- end }}
      env: {{- toYaml $environment.variables | nindent 8 }}
      {{- if and $values.providers.secret (has .component (list "model" "one-pod")) }}
      envFrom:
        - secretRef: {name: {{ quote $values.providers.secret }}}
      {{- end }}
      ports:
        - {name: http, containerPort: {{ int $values.port }}}
        {{- if $isConsole }}
        - {name: console, containerPort: {{ int $values.console.port }}}
        {{- end }}
      {{- with $secondsBeforeStop }}
      # An ingress goes on sending requests for a moment after the pod has left its Service.
      lifecycle:
        preStop: {sleep: {seconds: {{ . }}}}
      {{- end }}
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 2
        failureThreshold: 90
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: {{ ternary "/readyz" "/healthz" $isWorker }}, port: http}
        timeoutSeconds: 5
      resources: {{- toYaml $settings.resources | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        {{- if $hasUserNamespace }}
        procMount: Unmasked
        seccompProfile: {{ toJson $values.sandbox.seccompProfile }}
        appArmorProfile: {{ toJson $values.sandbox.appArmorProfile }}
        {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: home, mountPath: /var/lib/dcctl}
        {{- if $isWorker }}
        {{- range $file, $_ := include "dcctl.homeFiles" .root | fromJson }}
        - {name: config, subPath: {{ quote $file }}, mountPath: "/var/lib/dcctl/{{ $file }}", readOnly: true}
        {{- end }}
        {{- end }}
        {{- if $signsWebhooks }}
        - {name: webhooks, subPath: {{ quote $values.webhooks.key }}, mountPath: /var/lib/dcctl/webhook.secret, readOnly: true}
        {{- end }}
        {{- if $environment.secretFiles }}
        - {name: secrets, mountPath: /run/secrets/dcctl, readOnly: true}
        {{- end }}
        {{- range $settings.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - name: tmp
      emptyDir: {sizeLimit: {{ $settings.scratchSize }}}
    {{- if ne .component "one-pod" }}
    - name: home
      emptyDir: {sizeLimit: {{ $settings.scratchSize }}}
    {{- end }}
    {{- if $isWorker }}
    - name: config
      configMap: {name: {{ include "dcctl.name" .root }}}
    {{- end }}
    {{- if $signsWebhooks }}
    - name: webhooks
      secret:
        secretName: {{ quote $values.webhooks.secret }}
        defaultMode: 0440
        items: [{key: {{ quote $values.webhooks.key }}, path: {{ quote $values.webhooks.key }}}]
    {{- end }}
    {{- with $environment.secretFiles }}
    - name: secrets
      projected:
        defaultMode: 0440
        sources: {{- toYaml . | nindent 10 }}
    {{- end }}
    {{- range $settings.volumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{/* The files in a worker's home, by name, as JSON. */}}
{{- define "dcctl.homeFiles" -}}
{{ merge (dict "config.yaml" (toYaml .Values.config)) .Values.files | toJson }}
{{- end }}
