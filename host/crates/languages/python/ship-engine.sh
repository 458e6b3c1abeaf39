#!/bin/sh
# Prepares the Python engine of a tapgate binary and copies it into a directory, for a release archive.
# Usage: ship-engine.sh TAPGATE DIRECTORY
set -eu

work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
mkdir -p "$work_directory/scenarios" "$2"
cp "$(dirname "$0")/templates/standalone.py" "$work_directory/scenarios/sample.py"
cat > "$work_directory/registry.toml" <<'END'
version = 1
[lanes.none]
[scenarios.sample]
source = "scenarios/sample.py"
lane = "none"
END

TAPGATE_CACHE_DIR="$work_directory/cache" "$1" check --registry "$work_directory/registry.toml"
install -m 644 "$work_directory"/cache/python/engine-*/tapgate-python-*.wasm "$2"
