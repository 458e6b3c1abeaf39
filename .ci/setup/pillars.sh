#!/usr/bin/env bash
# The programs that docker/pillars/build.py puts into its base image.
set -euo pipefail

packages=(busybox-static git python3)
python3 -m pip --version >/dev/null 2>&1 || packages+=(python3-pip)
dpkg -s "${packages[@]}" >/dev/null 2>&1 ||
  { apt-get update -qq && apt-get install -qq -y --no-install-recommends "${packages[@]}"; }
