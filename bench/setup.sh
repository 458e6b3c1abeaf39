#!/usr/bin/env bash
# Installs the peers under .tools. Needs Debian's packages as root, and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .tools/bin

packages=(nginx-light ripgrep time curl libcurl4-openssl-dev libxml2-dev libclang-dev pkg-config)
dpkg -s "${packages[@]}" >/dev/null 2>&1 || { apt-get update -qq && apt-get install -qq -y "${packages[@]}"; }

[ -x .tools/bin/hurl ] || cargo install --quiet --locked --root .tools --target-dir target hurl --version 8.0.1

conda=(k6 bats-core)
command -v node >/dev/null || conda+=(nodejs)
[ -x .tools/peers/bin/k6 ] || micromamba create --quiet --yes --prefix "$PWD/.tools/peers" -c conda-forge "${conda[@]}"

[ -x .tools/bench/bin/pip ] || python3 -m venv .tools/bench
.tools/bench/bin/pip install --quiet pytest requests testcontainers

bash .ci/setup/python.sh
bash .ci/setup/node.sh
