#!/bin/sh
# Eight cases, each: start a web sidecar, wait for its log line, fetch from a second container,
# fetch from the test, tear down. Run setup.sh first.
#
#   tapgate.sh TAPGATE [ARGUMENT...]
tapgate=$1
shift
exec "$tapgate" run --registry "$(dirname "$0")/registry.toml" "$@"
