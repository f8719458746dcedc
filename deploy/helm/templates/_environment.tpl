{{/* A component's variables, and the files from Secrets that some of them name, as YAML. Takes root and component. */}}
{{- define "dcctl.environment" -}}
{{- $values := .root.Values }}
{{- $settings := include "dcctl.settings" . | fromYaml }}
{{- $plain := dict "DCCTL_HOME" "/var/lib/dcctl" "DCCTL_LOG_FORMAT" $values.log.format "DCCTL_LOG_LEVEL" $values.log.level }}
{{- if eq .component (include "dcctl.commandRunner" .root) }}
  {{- $_ := set $plain "DCCTL_SANDBOX" (dig "tools" "sandbox" "landlock" $values.config) }}
  {{- /* A pod that outgrows an emptyDir is evicted, though its file system has room. */}}
  {{- $unit := get (dict "Mi" 1 "Gi" 1024 "Ti" 1048576) (trunc -2 $settings.scratchSize) }}
  {{- $_ := set $plain "DCCTL_SCRATCH_MIB" (regexFind "^[0-9.]+" $settings.scratchSize | mulf $unit | int | toString) }}
{{- end }}
{{- $secret := dict }}
{{- $files := dict "DCCTL_ENCRYPTION_KEYS_FILE" $values.encryption }}

{{- if not $values.onePod.enabled }}
  {{- $_ := set $plain "TEMPORAL_NAMESPACE" $values.temporal.namespace }}
  {{- with $values.blobs }}
    {{- $plain = merge $plain (dict "DCCTL_BLOBS" .url "AWS_ENDPOINT_URL_S3" .endpoint "AWS_REGION" .region) }}
    {{- range $name := list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
      {{- $_ := set $secret $name (dict "secret" $values.blobs.secret "key" $name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if eq .component "codec" }}
  {{- with $values.codec }}
    {{- $plain = merge $plain (dict
      "DCCTL_CODEC_ORIGINS" (join "," .origins) "DCCTL_CODEC_USERS" (join "," .users)
      "DCCTL_CODEC_ISSUER" .issuer "DCCTL_CODEC_AUDIENCE" .audience) }}
    {{- $_ := set $secret "DCCTL_CODEC_TOKEN" .token }}
  {{- end }}
{{- else }}
  {{- $plain = merge $plain (dict
    "DCCTL_LISTEN" (printf ":%d" (int $values.port))
    "DCCTL_TASK_QUEUE" $values.taskQueue
    "DCCTL_DRAIN_SECONDS" (toString (int $values.drainSeconds))
    "OTEL_EXPORTER_OTLP_ENDPOINT" $values.telemetry.endpoint) }}
  {{- with $settings.calls }}{{ $_ := set $plain "DCCTL_CALLS" (toString (int .)) }}{{ end }}
  {{- with $settings.memoryMiB }}{{ $_ := set $plain "DCCTL_WORKER_MEMORY_MIB" (toString (int .)) }}{{ end }}
{{- end }}

{{- if eq .component "console" }}
  {{- with $values.console }}
    {{- $plain = merge $plain (dict
      "DCCTL_CONSOLE_LISTEN" (printf ":%d" (int .port)) "DCCTL_TEMPORAL_UI_URL" .temporalUI
      "DCCTL_CONSOLE_ISSUER" .issuer "DCCTL_CONSOLE_CLIENT_ID" .clientID "DCCTL_CONSOLE_SESSION_HOURS" (toString (int .sessionHours))
      "DCCTL_CONSOLE_USERS" (join "," .users) "DCCTL_CONSOLE_GROUPS" (join "," .groups)
      "DCCTL_CONSOLE_GROUPS_CLAIM" .groupsClaim "DCCTL_CONSOLE_NAME_CLAIM" .nameClaim) }}
    {{- $secret = merge $secret (dict "DCCTL_CONSOLE_CLIENT_SECRET" .clientSecret "DCCTL_CONSOLE_SESSION_SECRET" .sessionSecret) }}
  {{- end }}
{{- end }}

{{- if hasKey (include "dcctl.roles" .root | fromYaml) .component }}
  {{- $_ := set $plain "DCCTL_ROLES" .component }}
  {{- $_ := set $plain "DCCTL_CONSOLE_URL" $values.console.url }}
  {{- with $values.temporal }}
    {{- $tls := or .tls .serverName .apiKey.secret .ca.secret .clientCertificate.secret | empty | ternary "" "true" }}
    {{- $plain = merge $plain (dict "TEMPORAL_ADDRESS" .address "TEMPORAL_TLS" $tls "TEMPORAL_TLS_SERVER_NAME" .serverName) }}
    {{- $_ := set $secret "TEMPORAL_API_KEY" .apiKey }}
    {{- $files = merge $files (dict
      "TEMPORAL_TLS_SERVER_CA_CERT_PATH" .ca
      "TEMPORAL_TLS_CLIENT_CERT_PATH" (dict "secret" .clientCertificate.secret "key" "tls.crt")
      "TEMPORAL_TLS_CLIENT_KEY_PATH" (dict "secret" .clientCertificate.secret "key" "tls.key")) }}
  {{- end }}
  {{- with $values.nats }}
    {{- $plain = merge $plain (dict "NATS_URL" .url "NATS_USER" .user) }}
    {{- $secret = merge $secret (dict "NATS_TOKEN" .token "NATS_PASSWORD" .password) }}
    {{- $files = merge $files (dict
      "NATS_CREDS" .credentials "NATS_NKEY" .nkey "NATS_CA" .ca
      "NATS_CERT" (dict "secret" .clientCertificate.secret "key" "tls.crt")
      "NATS_KEY" (dict "secret" .clientCertificate.secret "key" "tls.key")) }}
  {{- end }}
{{- end }}

{{- $variables := dict }}
{{- $sources := list }}
{{- range $name, $value := $plain }}
  {{- if $value }}{{ $_ := set $variables $name (dict "value" $value) }}{{ end }}
{{- end }}
{{- range $name, $from := $files }}
  {{- if $from.secret }}
    {{- $path := lower $name | replace "_" "-" }}
    {{- $_ := set $variables $name (dict "value" (printf "/run/secrets/dcctl/%s" $path)) }}
    {{- $sources = append $sources (dict "secret" (dict "name" $from.secret "items" (list (dict "key" $from.key "path" $path)))) }}
  {{- end }}
{{- end }}
{{- range $name, $value := $settings.env }}
  {{- $_ := set $variables $name (dict "value" $value) }}
{{- end }}
{{- range $name, $from := mergeOverwrite (deepCopy $secret) $settings.secretEnv }}
  {{- if $from.secret }}
    {{- $_ := set $variables $name (dict "valueFrom" (dict "secretKeyRef" (dict "name" $from.secret "key" $from.key))) }}
  {{- end }}
{{- end }}
variables:
  {{- range $name, $variable := $variables }}
  - {{ set $variable "name" $name | toJson }}
  {{- end }}
secretFiles: {{ toJson $sources }}
{{- end }}
