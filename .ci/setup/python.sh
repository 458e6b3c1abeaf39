#!/bin/sh
# What prepares the Python engine, the linters for all Python in the repository, and the tests' packages.
set -eu
cd "$(dirname "$0")/../.."

if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update -qq
    apt-get install -qq -y python3 python3-venv
fi
[ -x .tools/python/bin/pip ] || python3 -m venv .tools/python
.tools/python/bin/pip install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0 pytest==9.2.0
# The tests run native pytest from this environment, and name it in `roots` for its packages.
[ -x .tools/pytest/bin/pip ] || python3 -m venv .tools/pytest
.tools/pytest/bin/pip install --quiet --disable-pip-version-check pytest==9.2.0 \
    aiohttp==3.14.5 anyio==4.17.0 cryptography==51.0.1 Faker==40.83.0 httpbin==0.10.4 httpx==0.29.0 PyJWT==2.16.0 \
    pytest-asyncio==1.5.0 pytest-cov==7.1.0 pytest-mock==3.17.0 pytest-timeout==2.4.0 pytest-xdist==3.9.0 \
    requests==2.34.2 tzdata==2026.6
mkdir -p .tools/bin
ln -sf ../python/bin/ruff ../python/bin/mypy .tools/bin/
