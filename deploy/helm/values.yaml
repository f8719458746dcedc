# docs/kubernetes.md is the manual. The chart makes no Secret: each `secret` below names one that exists in the namespace.

image:
  # Required. No image is published: build one from the Dockerfile.
  repository: ""
  # One of these is required. The digest wins.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The workers' config.yaml, and the files beside it that it names. Pods restart when either changes.
config: {}
files: {}

taskQueue: dml

temporal:
  # Required, as host:port. Within the cluster, write the host as SERVICE.NAMESPACE.svc.
  address: ""
  namespace: default
  # An API key, a CA, a client certificate or a server name also turns TLS on.
  tls: false
  serverName: ""
  apiKey: {secret: "", key: api-key}
  ca: {secret: "", key: ca.crt}
  # A Secret with tls.crt and tls.key.
  clientCertificate: {secret: ""}

nats:
  # Without it there are no live events. Several are separated by commas.
  url: ""
  credentials: {secret: "", key: user.creds}
  nkey: {secret: "", key: user.nk}
  token: {secret: "", key: token}
  user: ""
  password: {secret: "", key: password}
  ca: {secret: "", key: ca.crt}
  clientCertificate: {secret: ""}

blobs:
  # Required, as s3://bucket/prefix.
  url: ""
  # The address of a server other than Amazon's.
  endpoint: ""
  region: us-east-1
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Leave it out to use the service account's identity.
  secret: ""

# A Secret whose entries, such as OPENAI_API_KEY, become variables of the pods that call models.
providers:
  secret: ""

# The keys for encryption at rest.
encryption: {secret: "", key: keys}

# What webhooks are signed with. Without it, each pod makes up its own.
webhooks: {secret: "", key: webhook.secret}

telemetry:
  # An OTLP collector, such as http://collector.monitoring.svc:4318. Other OTEL_ variables go under env.
  endpoint: ""

log:
  format: json
  level: info

# How long calls in flight may finish when a pod is stopped, before they are handed to another.
drainSeconds: 25

# The port of /healthz, /readyz and /metrics, and of the codec.
port: 8080

# For every pod. Each entry under roles, onePod, console and codec can set these too: its maps are merged in, and its lists replace.
pods:
  # NAME: value
  env: {}
  # NAME: {secret: name, key: entry}
  secretEnv: {}
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Empty spreads a role's pods over nodes where it can.
  topologySpreadConstraints: []
  priorityClassName: ""
  runtimeClassName: ""
  volumes: []
  volumeMounts: []
  # null leaves it, and the volumes' group, to a cluster that assigns them. For onePod it must be in the image's /etc/passwd.
  user: 65532
  # The most that each of the home and /tmp may hold before the pod is evicted.
  scratchSize: 1Gi

roles:
  # Runs the Prolog, batches, schedules and webhooks.
  workflows:
    replicas: 2
    # What all of a pod's runs may hold together. The memory limit must be above it.
    memoryMiB: 2048
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {memory: 2560Mi}
    # `metrics` are added to the CPU target, in the form that a HorizontalPodAutoscaler takes.
    autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70, metrics: []}
    disruptionBudget: {enabled: true, maxUnavailable: 1}
  # Calls the providers.
  model:
    replicas: 2
    # The most that one pod makes at once. The rest wait in the task queue.
    calls: 500
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}
    autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70, metrics: []}
    disruptionBudget: {enabled: true, maxUnavailable: 1}
  # Runs commands, the web tools and MCP servers. Commands count against its resources, as do up to 2 GiB for parsing documents.
  tools:
    replicas: 2
    calls: 32
    scratchSize: 10Gi
    resources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {memory: 3Gi}
    autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70, metrics: []}
    disruptionBudget: {enabled: true, maxUnavailable: 1}

# For trying it: one pod with its own Temporal, UI, NATS and blobs on a volume, in place of the roles. It needs the full image.
onePod:
  enabled: false
  memoryMiB: 2048
  storage: {size: 10Gi, className: ""}
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 3Gi}

# The pages on which people review runs and settle requests. Put your ingress, with TLS, before its Service. onePod has its own.
console:
  enabled: false
  # Where people open it, such as https://agents.example.com. All workers get this, for the links in notices.
  url: ""
  # Where people open the Temporal UI, for links to it.
  temporalUI: ""
  # The OpenID Connect provider, and the console's client there, whose redirect address is URL/auth/callback.
  issuer: ""
  clientID: ""
  # Leave it out for a public client.
  clientSecret: {secret: "", key: client-secret}
  # At least 32 random characters, which sign the cookies. A new one signs everyone out.
  sessionSecret: {secret: "", key: session-secret}
  sessionHours: 8
  # Who is admitted: subjects, verified email addresses, "@domains" or "*", and the members of groups. One of the two is required.
  users: []
  groups: []
  groupsClaim: groups
  # The claim that is recorded as a person's name, in place of the verified email address.
  nameClaim: ""
  port: 8082
  replicas: 2
  # It replays the runs that it shows.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2560Mi}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70, metrics: []}
  disruptionBudget: {enabled: true, maxUnavailable: 1}

# Lets the Temporal UI show encrypted and large payloads.
codec:
  enabled: false
  replicas: 1
  # The addresses of the UIs that may call it.
  origins: []
  # Callers need this token, or one from this OpenID Connect issuer for this audience.
  token: {secret: "", key: token}
  issuer: ""
  audience: ""
  # Admits only these of the issuer's users.
  users: []
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

sandbox:
  # Off, commands run under Landlock, which needs Linux 6.12. On, they run in bubblewrap, and the pods that run them
  # get a user namespace, an unmasked /proc and these profiles, which Pod Security's "restricted" does not admit.
  userNamespaces: false
  seccompProfile: {type: Unconfined}
  appArmorProfile: {type: Unconfined}

serviceAccount:
  create: true
  name: ""
  # For the bucket, such as eks.amazonaws.com/role-arn.
  annotations: {}
  # dcctl never calls the Kubernetes API.
  mountToken: false

networkPolicy:
  enabled: true
  # Who may reach the workers' metrics, the console and the codec. An empty list is nobody.
  metricsFrom: [{namespaceSelector: {}}]
  consoleFrom: [{namespaceSelector: {}}]
  codecFrom: [{namespaceSelector: {}}]
  # The rest bounds where the pods that run commands may connect. Commands themselves reach only what config.tools.network
  # and config.tools.allow_private admit, so a private host needs an entry in the latter and a rule in egress.
  # IPv6 is closed until you ask, because a cluster's own IPv6 addresses are often public ones.
  internet: {ipv4: true, ipv6: false}
  # More ranges to keep closed: any public ones that your pods, services, nodes or API server have.
  clusterRanges: []
  dns:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
      podSelector: {matchLabels: {k8s-app: kube-dns}}
  # Egress rules for each server, in place of the one that is made from its address.
  servers: {temporal: [], nats: [], blobs: [], telemetry: []}
  # More egress rules, such as for SearXNG or an MCP server.
  egress: []

monitoring:
  # These two need the Prometheus operator. Give them the labels that your Prometheus selects.
  serviceMonitor: {enabled: false, interval: 30s, labels: {}}
  alerts:
    enabled: false
    labels: {}
    backlogSeconds: 120
    failedRunsPercent: 20
    modelRetriesPercent: 25
    # In the unit of config.prices. Zero leaves the alert out.
    costPerHour: 0
  # A ConfigMap for Grafana's sidecar to find.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
