#!/usr/bin/env bash
# Starts one of the applications: serve.sh django|fastapi PORT
set -euo pipefail
cd "$(dirname "$0")"
application=$1
port=$2

export PATH="$PWD/../../.tools/crashes/bin:$PATH"
export PYTHONPATH="$PWD/applications"
export STATE_DIRECTORY="$PWD/var/$application"
rm -rf "$STATE_DIRECTORY"
mkdir -p "$STATE_DIRECTORY"

if [ "$application" = fastapi ]; then
  # With the default of 5 s, uvicorn kills a worker that starts slowly on a loaded machine. A worker
  # that dies during a ping is noticed only after this timeout, so it must be below that of job.ts.
  exec uvicorn fastapi_application:app --port "$port" --workers 2 --timeout-worker-healthcheck 20
fi

export DJANGO_SETTINGS_MODULE=django_settings
gunicorn 'django.core.wsgi:get_wsgi_application()' --bind "127.0.0.1:$port" --workers 2 --access-logfile - --no-control-socket &
celery --app django_application:celery worker --concurrency 2 --loglevel info --without-mingle &
# tapgate sends SIGTERM to every descendant, so this script only has to wait for them.
trap wait TERM
wait -n
