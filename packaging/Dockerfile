# The image for grading in CI. Build it from the root of the checkout, after goreleaser has filled build/:
#   docker build -f packaging/Dockerfile -t labctl .
ARG BASE=debian:bookworm-slim
FROM ${BASE}
# BuildKit sets this for each platform, unless it has a default here. Without BuildKit, add --build-arg TARGETARCH=amd64.
ARG TARGETARCH
COPY build/labctl-linux-${TARGETARCH} /usr/bin/labctl
COPY LICENSE build/THIRD_PARTY_LICENSES /usr/share/doc/labctl/
# No entry point, because CI systems run their own shell in it.
CMD ["labctl", "--help"]
