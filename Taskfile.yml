version: "3"

tasks:
  build:
    desc: Build bin/dcctl
    cmds:
      - go build -o bin/dcctl ./cmd/dcctl

  test:
    desc: Run the tests, on real Temporal and NATS servers
    cmds:
      - go test ./...

  test-install:
    desc: Test go install, a release archive, and a module that depends on this one
    cmds:
      - DCCTL_TEST_INSTALL=1 go test -count=1 -timeout 30m -run WhatPeopleInstall ./test/install

  release:
    desc: Build an archive in dist for this machine, or for each of PLATFORMS="linux/arm64 darwin/arm64"
    vars:
      VERSION: '{{.VERSION | default ""}}'
      DIST: '{{.DIST | default "dist"}}'
    cmds:
      # For this machine the flags are those of the tests, so that the build cache serves.
      - |
        set -e
        version="{{.VERSION}}" platforms="{{.PLATFORMS}}" dist="{{.DIST}}"
        version=${version:-$(git describe --tags --always --dirty)}
        for platform in ${platforms:-$(go env GOOS)/$(go env GOARCH)}; do
          name="dcctl_${version}_${platform%/*}_${platform#*/}"
          mkdir -p "$dist/$name"
          GOOS=${platform%/*} GOARCH=${platform#*/} go build -ldflags="-s -w -X $(go list ./internal/version).release=$version" \
            -o "$dist/$name/dcctl" ./cmd/dcctl
          cp -R LICENSE README.md CHANGELOG.md docs examples "$dist/$name"
          tar -C "$dist" -czf "$dist/$name.tar.gz" "$name"
          rm -r "$dist/$name"
        done
        cd "$dist"
        if command -v sha256sum >/dev/null; then sha256sum dcctl_*.tar.gz; else shasum -a 256 dcctl_*.tar.gz; fi >SHA256SUMS

  lint:
    desc: Vet and lint all code, and check that the workflows are deterministic
    env:
      # Its cache holds the paths of findings, so a checkout that shared one would be given another's.
      GOLANGCI_LINT_CACHE:
        sh: echo "$(go env GOCACHE)-lint/$(pwd -P | cksum | cut -d' ' -f1)"
    cmds:
      - go vet ./...
      - golangci-lint run
      # This is a module of its own, which ./... leaves out.
      - cd bench/dbos && go vet ./... && golangci-lint run
      - go run go.temporal.io/sdk/contrib/tools/workflowcheck@v0.6.0 -config workflowcheck.yaml -test=false ./workflows/...
      - task: vet-darwin

  vet-darwin:
    desc: Compile and vet for macOS all packages but those that link the Temporal server, which would take minutes more
    env:
      GOOS: darwin
      GOARCH: arm64
      CGO_ENABLED: 0
    cmds:
      # Nothing runs, so nothing need be optimised.
      - |
        set -e
        all=$(go list -f '{{`{{.ImportPath}} {{.Deps}} {{.TestImports}} {{.XTestImports}}`}}' ./...)
        packages=$(echo "$all" | grep -v -e go.temporal.io/server -e durableclause/localstack | cut -d' ' -f1)
        go vet -gcflags='all=-N -l -dwarf=false' $packages

  fuzz:
    desc: Fuzz each parser for half a minute
    cmds:
      - |
        for file in $(git grep -l '^func Fuzz' -- '*_test.go'); do
          for target in $(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' "$file"); do
            go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime 30s || exit 1
          done
        done

  bench:
    desc: Print the figures of docs/performance.md; needs Linux and swipl
    deps: [build]
    cmds:
      - go build -C bench/dbos -o ../../bin/dbos-peer .
      - go run ./bench -dcctl bin/dcctl -dbos bin/dbos-peer {{.CLI_ARGS}}

  chaos:
    desc: Put 1,000 runs through faults on a cluster of processes; see docs/faults.md
    cmds:
      - go run ./test/chaos {{.CLI_ARGS}}

  chaos-sabotage:
    desc: Break each guarantee on purpose, and require the fault suite to notice
    cmds:
      - go run ./test/chaos/sabotage {{.CLI_ARGS}}

  docs:
    desc: Write the generated pages under docs again
    cmds:
      - UPDATE_DOCS=1 go test -count=1 -run Generated ./engine ./internal/cli
