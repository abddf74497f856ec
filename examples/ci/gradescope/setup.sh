#!/usr/bin/env bash
# Builds the autograder's image. Upload a zip whose top level holds this file, run_autograder,
# a Linux labctl and the lab as lab/. For a lab with per-learner values, add a roster.csv with emails and logins.
set -euo pipefail

install -m 755 /autograder/source/labctl /usr/local/bin/labctl
apt-get update
apt-get install -y --no-install-recommends jq
