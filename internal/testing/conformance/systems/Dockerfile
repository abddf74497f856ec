# The node image with the programs that some cases need: docker build -t labctl-test:tools .
ARG BASE=debian:bookworm-slim
FROM ${BASE}
ARG PACKAGES="cron git unzip python3-apt openssh-client procps dnf rpm createrepo-c"
RUN apt-get update && apt-get install -y --no-install-recommends ${PACKAGES} && rm -rf /var/lib/apt/lists/*
