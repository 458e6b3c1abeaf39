#!/bin/sh
# nginx, which a suite is gated on, and ps, which shows that no process is left.
set -eu
[ -x /usr/sbin/nginx ] && command -v ps >/dev/null && exit
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends nginx procps
