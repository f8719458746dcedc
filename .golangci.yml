version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        deterministic:
          files: ["**/engine/**", "**/workflows/**", "${base-path}/api/**", "!$test", "!**/engine/internal/script/**"]
          deny:
            - { pkg: os, desc: "a run reaches the world only through effects" }
            - { pkg: net/http, desc: "a run reaches the world only through effects" }
            - { pkg: math/rand, desc: "draw from the run's own seed" }
            - { pkg: crypto/rand, desc: "draw from the run's own seed" }
            - { pkg: hash/maphash, desc: "its seed differs between processes" }
        # The engine stands on nothing of ours but two pure helpers.
        engine-imports:
          list-mode: lax
          files: ["${base-path}/engine/**", "!$test"]
          allow:
            - github.com/durableclause/durableclause/engine
            - github.com/durableclause/durableclause/internal/clip
            - github.com/durableclause/durableclause/internal/ordered
          deny:
            - { pkg: github.com/durableclause/durableclause, desc: "see the arrows in docs/architecture.md" }
        # What crosses a process imports no implementation.
        api-imports:
          list-mode: lax
          files: ["${base-path}/api/**", "${base-path}/event/**", "${base-path}/journal/**", "!$test"]
          allow:
            - github.com/durableclause/durableclause/engine
            - github.com/durableclause/durableclause/internal/clip
            - github.com/durableclause/durableclause/internal/ordered
            - github.com/durableclause/durableclause/api
            - github.com/durableclause/durableclause/event
            - github.com/durableclause/durableclause/journal
          deny:
            - { pkg: github.com/durableclause/durableclause, desc: "see the arrows in docs/architecture.md" }
        # A workflow knows activities only by their names.
        workflows-imports:
          list-mode: lax
          files: ["${base-path}/workflows/**", "!$test"]
          allow:
            - github.com/durableclause/durableclause/engine
            - github.com/durableclause/durableclause/internal/clip
            - github.com/durableclause/durableclause/internal/ordered
            - github.com/durableclause/durableclause/api
            - github.com/durableclause/durableclause/event
            - github.com/durableclause/durableclause/journal
            - github.com/durableclause/durableclause/internal/replay$
            - github.com/durableclause/durableclause/workflows
          deny:
            - { pkg: github.com/durableclause/durableclause, desc: "see the arrows in docs/architecture.md" }
        # The client, and all under it, knows no worker and no command line.
        client-imports:
          files: ["${base-path}/*.go", "${base-path}/internal/**", "${base-path}/tool/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/stack/**", "!${base-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/durableclause/durableclause/activities, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/workflows, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/worker, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/internal/cli/, desc: "see the arrows in docs/architecture.md" }
        # Only the console and the activities of batches and schedules use the client.
        below-the-client:
          files: ["${base-path}/activities/**", "${base-path}/internal/**", "${base-path}/tool/**", "!${base-path}/activities/jobs/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/console/**", "!${base-path}/internal/stack/**", "!${base-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/durableclause/durableclause$, desc: "see the arrows in docs/architecture.md" }
        # An activity knows neither its workflow nor its worker.
        activities-imports:
          files: ["${base-path}/activities/**", "!$test"]
          deny:
            - { pkg: github.com/durableclause/durableclause/workflows, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/worker, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/internal/cli/, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/internal/stack, desc: "see the arrows in docs/architecture.md" }
        # A worker is given its settings.
        worker-imports:
          files: ["${base-path}/worker/**", "!$test"]
          deny:
            - { pkg: github.com/durableclause/durableclause/internal/cli/, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/internal/stack, desc: "see the arrows in docs/architecture.md" }
        # Only the commands that run or check a worker know what it is made of.
        commands-imports:
          files: ["${base-path}/internal/cli/**", "!${base-path}/internal/cli/server/**", "!$test"]
          deny:
            - { pkg: github.com/durableclause/durableclause/activities, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/workflows, desc: "see the arrows in docs/architecture.md" }
            - { pkg: github.com/durableclause/durableclause/worker, desc: "see the arrows in docs/architecture.md" }
        cli:
          files: ["**/internal/cli/**", "!$test"]
          deny:
            - { pkg: go.temporal.io/sdk/client, desc: "dcctl reaches runs only through the root package" }
            - { pkg: github.com/durableclause/durableclause/internal/remote, desc: "dcctl reaches runs only through the root package" }
            - { pkg: github.com/durableclause/durableclause/internal/schedules, desc: "dcctl reaches jobs only through the root package" }
            - { pkg: github.com/durableclause/durableclause/internal/jobs, desc: "dcctl reaches jobs only through the root package" }
            - { pkg: github.com/durableclause/durableclause/internal/storage/writeback, desc: "dcctl reaches files only through the root package" }
        engine:
          files: ["**/engine/**", "!$test"]
          deny:
            - { pkg: go.temporal.io, desc: "the engine knows nothing of Temporal" }
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^time\.(Now|Since|Until|Sleep|After|Local|LoadLocation)$', msg: "the time is an effect" }
        - { pattern: '^maps\.(Keys|Values|All)$', msg: "use package ordered" }
        - { pattern: '^engine\.Run\.(Advance|Resume|StartEarly)$', msg: "drive the engine through internal/replay" }
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allow-types-before: "*testing.T,testing.TB"
        - name: error-strings
        - name: exported
          arguments: [disable-stuttering-check]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
  exclusions:
    rules:
      - { linters: [forbidigo], text: "is an effect|package ordered", path-except: "(^|/)(api|engine|workflows)/" }
      - { linters: [forbidigo], text: "drive the engine", path: "(^|/)(bench|engine|internal/replay)/" }
      - { linters: [forbidigo], path: "_test\\.go$" }
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
