#!/bin/sh
# Redis, the Celery broker of the crash suite. `make test-crashes` installs the Python packages.
set -eu
command -v redis-server >/dev/null && exit
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends redis-server
