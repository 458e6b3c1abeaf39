#!/bin/sh
# The workload of tapgate.sh with Testcontainers for Python. Its reaper is off, since that image
# has to be pulled; tapgate's is on. Try 0 (no workers), 2, 4 and 8.
#
#   testcontainers.sh WORKERS
cd "$(dirname "$0")" || exit
export TESTCONTAINERS_RYUK_DISABLED=true TESTCONTAINERS_CONNECTION_MODE=docker_host TESTCONTAINERS_HOST_OVERRIDE=127.0.0.1
exec ../../.tools/testcontainers/bin/pytest --quiet -p no:cacheprovider --numprocesses "$1" test_sidecars.py
