# The node image with the programs that some cases need: docker build -t labctl-test:tools .
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends cron git unzip python3-apt openssh-client procps \
    dnf rpm createrepo-c \
 && rm -rf /var/lib/apt/lists/*
