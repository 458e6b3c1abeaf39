#!/bin/sh
# Uses a release archive as a new user would: outside the checkout, with an empty home and no toolchain.
# Usage: make/test-dist.sh ARCHIVE
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/prefix" "$scratch/home" "$scratch/my suite"
tar -xzf "$1" -C "$scratch/prefix" --strip-components 1
cd "$scratch/my suite"

tapgate() {
  env -i HOME="$scratch/home" PATH="$scratch/prefix/bin" tapgate "$@"
}
tapgate init
tapgate new in-python --lang python
tapgate run --report-dir reports
grep -q '^ok [0-9]* - in-python$' reports/run.tap

bash -n "$scratch/prefix/share/bash-completion/completions/tapgate"
grep -q 'report\\-dir' "$scratch/prefix/share/man/man1/tapgate-run.1"
echo "the archive works"
