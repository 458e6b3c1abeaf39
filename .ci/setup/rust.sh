#!/usr/bin/env bash
# What compiled scenarios need: Rust's WebAssembly target, and zig as the C compiler.
set -euo pipefail
cd "$(dirname "$0")/../.."

rustup target add wasm32-wasip2

version=0.17.1
if [ "$(.tools/bin/zig version 2>/dev/null)" != "$version" ]; then
  python3 -m pip install --quiet --upgrade --target .tools/zig "ziglang==$version"
  mkdir -p .tools/bin
  ln -sf ../zig/ziglang/zig .tools/bin/zig
fi
