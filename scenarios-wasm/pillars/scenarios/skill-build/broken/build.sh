#!/bin/sh
# A build that drops a file, though it exits 0 and its manifest lists it.
set -eu
sh "$(dirname "$0")/../source/build.sh" "$@"
find "$3" -name gitmoji.txt -exec rm {} +
