#!/usr/bin/env bash
# Independent readers of the reports, and checkers of the CI examples. Chromium comes from browser.sh.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p .tools/bin

if ! command -v prove >/dev/null || ! command -v xmllint >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends perl libxml2-utils
fi

if [ ! -x .tools/report/bin/kubernetes-validate ]; then
  python3 -m venv .tools/report
  .tools/report/bin/pip install --quiet junitparser kubernetes-validate
fi
ln -sf ../report/bin/junitparser ../report/bin/kubernetes-validate .tools/bin/

if ! command -v actionlint >/dev/null && [ ! -x .tools/bin/actionlint ]; then
  micromamba create --quiet --yes --no-deps --prefix "$PWD/.tools/actionlint" -c conda-forge actionlint
  ln -sf ../actionlint/bin/actionlint .tools/bin/
fi
