#!/usr/bin/env bash
# Runs the suite against a misconfigured Gitea. Passes when exactly the scenarios of red.txt fail.
# Usage: check.sh TAPGATE
set -euo pipefail
tapgate=$1
cd "$(dirname "$0")/.."

status=0
tap=$("$tapgate" run --overlay misconfigured/overlay.toml) || status=$?
if [ "$status" -ne 1 ]; then
  echo "$tap"
  echo "a misconfigured Gitea gave exit code $status, not 1; was another Gitea already running?" >&2
  exit 1
fi
diff -u --label expected --label red \
  <(cut -d' ' -f1 misconfigured/red.txt | sort) \
  <(sed -n 's/^not ok [0-9]* - //p' <<<"$tap" | sort)
echo "A misconfigured Gitea turned these red, and no others:"
cat misconfigured/red.txt
