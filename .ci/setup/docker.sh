#!/bin/sh
# The programs that docker/test/build.sh puts into images, a registry to pull from, and Compose.
set -eu
packages="busybox-static nginx redis-server postgresql docker-registry"
docker compose version >/dev/null 2>&1 || command -v docker-compose >/dev/null || packages="$packages docker-compose"
# shellcheck disable=SC2086 # a list of words
dpkg -s $packages >/dev/null 2>&1 && exit
apt-get update -qq
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
