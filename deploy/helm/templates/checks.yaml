{{- /* What the schema cannot say, or cannot say clearly. This renders nothing. */}}
{{- with .Values }}

{{- if not (and .image.repository (or .image.tag .image.digest)) }}
  {{- fail "set image.repository and image.tag to an image that you built from the Dockerfile" }}
{{- end }}

{{- if .onePod.enabled }}
  {{- if or .temporal.address .nats.url .blobs.url .codec.enabled }}
    {{- fail "onePod has its own servers: leave out temporal.address, nats.url, blobs.url and codec" }}
  {{- end }}
  {{- if or .console.enabled .console.url }}
    {{- fail "onePod has its own console, which 'dcctl console' in the pod signs you in to: leave out console" }}
  {{- end }}
{{- else if not (and .temporal.address .blobs.url) }}
  {{- fail "set temporal.address and blobs.url, or try it with onePod.enabled" }}
{{- end }}

{{- if .codec.enabled }}
  {{- if or (not (or .codec.token.secret .codec.issuer)) (ne (empty .codec.issuer) (empty .codec.audience)) }}
    {{- fail "the codec needs codec.token.secret, or both codec.issuer and codec.audience" }}
  {{- end }}
{{- end }}

{{- if .console.enabled }}
  {{- if not (and .console.url .console.issuer .console.clientID .console.sessionSecret.secret) }}
    {{- fail "the console needs console.url, console.issuer, console.clientID and console.sessionSecret.secret" }}
  {{- end }}
  {{- if not (or .console.users .console.groups) }}
    {{- fail "say whom the console admits, in console.users or console.groups" }}
  {{- end }}
  {{- if eq (int .console.port) (int .port) }}
    {{- fail "console.port must differ from port, which serves health and metrics" }}
  {{- end }}
{{- end }}

{{- if and .nats.credentials.secret .nats.nkey.secret }}
  {{- fail "set only one of nats.credentials and nats.nkey" }}
{{- end }}

{{- if and .monitoring.alerts.enabled (not .monitoring.serviceMonitor.enabled) }}
  {{- fail "monitoring.alerts needs monitoring.serviceMonitor, whose job it selects" }}
{{- end }}

{{- range $name, $role := include "dcctl.roles" $ | fromYaml }}
  {{- $path := ternary $name (printf "roles.%s" $name) (eq $name "console") }}
  {{- if gt (int $role.autoscaling.minReplicas) (int $role.autoscaling.maxReplicas) }}
    {{- fail (printf "%s.autoscaling: minReplicas is above maxReplicas" $path) }}
  {{- end }}
  {{- if and $role.autoscaling.enabled (not (dig "requests" "cpu" "" $role.resources)) }}
    {{- fail (printf "%s.autoscaling needs resources.requests.cpu" $path) }}
  {{- end }}
{{- end }}

{{- range $name, $settings := dict "roles.workflows" .roles.workflows "onePod" .onePod }}
  {{- with dig "limits" "memory" "" $settings.resources }}
    {{- $mebibytes := mulf (regexFind "^[0-9.]+" .) (ternary 1024 1 (hasSuffix "Gi" .)) }}
    {{- if le $mebibytes (float64 $settings.memoryMiB) }}
      {{- fail (printf "%s: resources.limits.memory must be above memoryMiB" $name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if not .onePod.enabled }}
  {{- $tools := include "dcctl.settings" (dict "root" $ "component" "tools") | fromYaml }}
  {{- range $name, $_ := $tools.secretEnv }}
    {{- if regexMatch "^(OPENAI|ANTHROPIC|GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI|OPENROUTER|DEEPSEEK|AZURE_OPENAI|OLLAMA|VLLM|LLAMACPP)_API_KEY$" $name }}
      {{- fail (printf "%s would reach the pods that run commands: put it in providers.secret, or under roles.model.secretEnv" $name) }}
    {{- end }}
    {{- if hasPrefix "DCCTL_CONSOLE_" $name }}
      {{- fail (printf "%s would reach the pods that run commands: use console.clientSecret and console.sessionSecret" $name) }}
    {{- end }}
  {{- end }}
  {{- range $volume := $tools.volumes }}
    {{- $secrets := list (dig "secret" "secretName" nil $volume) }}
    {{- range dig "projected" "sources" list $volume }}{{ $secrets = append $secrets (dig "secret" "name" nil .) }}{{ end }}
    {{- if has $.Values.providers.secret $secrets }}
      {{- fail (printf "the volume %s would put providers.secret in the pods that run commands" $volume.name) }}
    {{- end }}
    {{- if has $.Values.console.sessionSecret.secret $secrets }}
      {{- fail (printf "the volume %s would put console.sessionSecret in the pods that run commands" $volume.name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- end }}
