#!/usr/bin/env bash
# Shows that the suite is steady: on one Gitea it is green many times in a row, straight after a run that was
# killed half-way, and at one job. Prints the time of each run.
# Usage: repeat.sh TAPGATE [RUNS]
set -euo pipefail
tapgate=$1
runs=${2:-20}
cd "$(dirname "$0")"
api=http://127.0.0.1:${GITEA_PORT:-3917}/api/v1

accounts() {
  curl -fsS --noproxy '*' -o /dev/null -D - -u "operator:$(cat var/admin-password)" "$api/admin/users" |
    tr -d '\r' | sed -n 's/^X-Total-Count: //p'
}

green() {
  local TIMEFORMAT="$1: %1R s"
  time "$tapgate" run "${@:2}" >var/last.tap 2>&1 || { cat var/last.tap && echo "$1 was not green" && exit 1; }
  [ "$(accounts)" -eq 1 ] || { echo "$1 left accounts behind" && exit 1; }
}

"$tapgate" build
# Started here, so that what a killed run leaves is still there for the next one.
./serve.py &
server=$!
trap 'kill "$server"; wait' EXIT
curl -fs --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused -o /dev/null "$api/version"

for run in $(seq "$runs"); do green "run $run"; done

"$tapgate" run >/dev/null 2>&1 &
victim=$!
while [ "$(accounts)" -lt 10 ]; do
  kill -0 "$victim"
  sleep 0.05
done
kill -KILL "$victim"
wait "$victim" 2>/dev/null || true
echo "killed a run, which left $(($(accounts) - 1)) accounts"
green "after the kill"

green "one job" --jobs 1
echo "Every run was green."
