#!/usr/bin/env bash
# Builds the images tapgate-test/NAME from this machine's own programs, so no registry is needed.
# An image that is up to date is left alone.
#
#   docker/test/build.sh [NAME...]
#
# Each directory here has a Dockerfile, and may list in `take` the files and directories of this
# machine that it needs. They arrive under root/ in its context, with their shared libraries.
set -euo pipefail
cd "$(dirname "$0")"

label=tapgate.test-sources
sources=$(find . -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256sum | cut -c1-16)

gather() {
  local root=$1 pattern path
  while read -r pattern; do
    compgen -G "$pattern" || {
      echo "this machine has no $pattern; .ci/setup/docker.sh names the packages to install" >&2
      exit 3
    }
  done <"$2" >"$root.list"
  # Most of what is listed is not a program, which ldd calls an error.
  local libraries
  libraries=$(while read -r path; do
    find -L "$path" -type f \( -perm -u+x -o -name '*.so' \) -exec ldd {} + 2>/dev/null || true
  done <"$root.list")
  grep -o '/[^ ]* (0x' <<<"$libraries" | cut -d' ' -f1 | sort -u >>"$root.list" || true
  while read -r path; do
    mkdir -p "$root$(dirname "$path")"
    cp -RLT "$path" "$root$path"
  done <"$root.list"
}

build() {
  local name=$1 context base
  [ "$(docker image inspect --format "{{index .Config.Labels \"$label\"}}" "tapgate-test/$name" 2>/dev/null)" = "$sources" ] &&
    return
  base=$(sed -n 's|^FROM tapgate-test/||p' "$name/Dockerfile")
  [ -z "$base" ] || build "$base"
  context=$scratch/$name
  cp -R "$name" "$context"
  [ ! -f "$name/take" ] || gather "$context/root" "$name/take"
  echo "building tapgate-test/$name" >&2
  docker build --quiet --force-rm --network none --label "$label=$sources" --tag "tapgate-test/$name" "$context" \
    >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2; exit 1; }
}

umask 022
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
exec 9<.
flock 9
[ $# -gt 0 ] || set -- */
for name; do build "${name%/}"; done
