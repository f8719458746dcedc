# docker build -t dcctl .                 workers and the codec, for a Temporal of your own
# docker build -t dcctl --target full .   also the embedded servers, for the chart's one-pod mode
# With --build-arg VERSION=NAME, dcctl --version prints that name.

FROM --platform=$BUILDPLATFORM golang:1.26.8-bookworm AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .

FROM source AS build-slim
ARG TARGETARCH VERSION
RUN GOARCH=$TARGETARCH go build -ldflags="-s -w -X github.com/durableclause/durableclause/internal/version.release=$VERSION" -o bin/dcctl ./cmd/dcctl-slim

FROM source AS build-full
ARG TARGETARCH VERSION
RUN GOARCH=$TARGETARCH go build -ldflags="-s -w -X github.com/durableclause/durableclause/internal/version.release=$VERSION" -o bin/dcctl ./cmd/dcctl

# Commands can use only the programs that are here. Build on the image to give them more.
FROM debian:bookworm-slim AS runtime
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git jq python3 tini tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 65532 dcctl \
 && useradd --uid 65532 --gid 65532 --home-dir /var/lib/dcctl --no-create-home --no-log-init dcctl \
 && install -d -o 65532 -g 65532 -m 700 /var/lib/dcctl
ENV DCCTL_HOME=/var/lib/dcctl
USER 65532:65532
# Process 1 must reap what commands and MCP servers leave behind.
ENTRYPOINT ["tini", "--", "dcctl"]

FROM runtime AS full
COPY --from=build-full /src/bin/dcctl /usr/local/bin/dcctl
CMD ["up", "--foreground"]

FROM runtime AS slim
COPY --from=build-slim /src/bin/dcctl /usr/local/bin/dcctl
CMD ["worker"]
