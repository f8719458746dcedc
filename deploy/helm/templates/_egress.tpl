{{/*
The egress rule for a server's address, as a YAML list: its port, in its namespace or at its IP address.
Any other host gets none, and is reached as part of the internet.
*/}}
{{- define "dcctl.egressTo" -}}
{{- $url := urlParse (ternary . (printf "nats://%s" .) (contains "://" .)) }}
{{- $port := regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (get (dict "http" 80 "https" 443 "ws" 80 "wss" 443) $url.scheme) | default 4222 }}
{{- $host := trimSuffix "." $url.hostname }}
{{- $peer := dict }}
{{- if contains ":" $host }}
  {{- $peer = dict "ipBlock" (dict "cidr" (printf "%s/128" $host)) }}
{{- else if regexMatch `^[0-9.]+$` $host }}
  {{- $peer = dict "ipBlock" (dict "cidr" (printf "%s/32" $host)) }}
{{- else if not (contains "." $host) }}
  {{- $peer = dict "podSelector" dict }}
{{- else if regexMatch `\.[^.]+\.svc(\.|$)` $host }}
  {{- $namespace := regexReplaceAll `^.*\.([^.]+)\.svc(\..*)?$` $host "${1}" }}
  {{- $peer = dict "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" $namespace)) }}
{{- end }}
{{- with $peer }}
- to: [{{ toJson . }}]
  ports: [{protocol: TCP, port: {{ $port }}}]
{{- end }}
{{- end }}

{{/* Private, shared, link-local and reserved ranges, which hold most clouds' metadata services; then Azure's, and GKE's for Services. */}}
{{- define "dcctl.closedIPv4" -}}
[0.0.0.0/8, 10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.0.0.0/24, 192.168.0.0/16, 198.18.0.0/15,
  224.0.0.0/3, 168.63.129.16/32, 34.118.224.0/20]
{{- end }}

{{/* Unique local, link-local, site-local and multicast ranges, and those that carry an IPv4 address. */}}
{{- define "dcctl.closedIPv6" -}}
["fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16"]
{{- end }}
