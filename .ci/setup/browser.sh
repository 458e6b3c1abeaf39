#!/bin/sh
# Chromium, for the tests of the browser capability and the Gitea suite.
set -eu
command -v chromium >/dev/null && exit
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-liberation
