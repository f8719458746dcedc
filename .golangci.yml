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
          files: ["**/engine/**", "**/workflows/**", "!$test", "!**/engine/internal/script/**"]
          deny:
            - { pkg: os, desc: "a run reaches the world only through effects" }
            - { pkg: net/http, desc: "a run reaches the world only through effects" }
            - { pkg: math/rand, desc: "draw from the run's own seed" }
            - { pkg: crypto/rand, desc: "draw from the run's own seed" }
            - { pkg: hash/maphash, desc: "its seed differs between processes" }
        cli:
          files: ["**/internal/cli/**", "!$test"]
          deny:
            - { pkg: go.temporal.io/sdk/client, desc: "dcctl reaches runs only through the root package" }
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
      - { linters: [forbidigo], path-except: "^(engine|workflows)/" }
      - { linters: [forbidigo], path: "_test\\.go$" }
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
