#!/bin/sh
# Builds the two images, and installs Testcontainers under .tools.
set -eu
cd "$(dirname "$0")/../.."
docker/test/build.sh busybox web
venv=.tools/testcontainers
[ -x $venv/bin/pytest ] && exit
python3 -m venv $venv
$venv/bin/pip install --quiet 'testcontainers==4.15.*' pytest pytest-xdist
