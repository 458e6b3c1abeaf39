#!/bin/sh
# Deno formats, lints and type-checks the TypeScript SDK. Nothing runs on it.
set -eu
cd "$(dirname "$0")/../.."

if [ ! -x .tools/bin/deno ]; then
    micromamba create --quiet --yes --prefix "$PWD/.tools/deno" -c conda-forge deno=2.8.0
    mkdir -p .tools/bin
    ln -sf ../deno/bin/deno .tools/bin/
fi
