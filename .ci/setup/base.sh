#!/usr/bin/env bash
# What the build, the shell linter and the HTTP tests need.
set -euo pipefail

packages=(build-essential curl perl shellcheck)
dpkg -s "${packages[@]}" >/dev/null 2>&1 || { apt-get update -qq && apt-get install -qq -y "${packages[@]}"; }
rustup component add clippy rustfmt
