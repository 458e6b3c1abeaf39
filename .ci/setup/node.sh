#!/usr/bin/env bash
# Node.js and Jest, whose verdicts the tests compare with tapgate's, and the packages that those tests import.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p .tools/bin

version=26.10.0
if [ "$(.tools/bin/node --version 2>/dev/null)" != "v$version" ]; then
  micromamba create --quiet --yes --prefix "$PWD/.tools/node" -c conda-forge "nodejs=$version"
  ln -sf ../node/bin/node .tools/bin/
fi

[ -x .tools/bin/jest ] && exit

# The packages are unpacked, not installed, because Debian's Jest conflicts with any Node.js but Debian's own.
prefix=$PWD/.tools/node-packages
rm -rf "$prefix"
mkdir -p "$prefix/archives"
apt-get update -qq
required=(jest node-axios node-fetch node-graphql node-jose node-superagent node-supertest)
mapfile -t packages < <(
  apt-cache depends --recurse --important "${required[@]}" |
    grep -E '^(jest$|node-|libjs-|handlebars$)' | sort -u
)
(cd "$prefix/archives" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "${packages[@]}")
for archive in "$prefix"/archives/*.deb; do
  dpkg-deb --extract "$archive" "$prefix"
done
rm -r "$prefix/archives"

# Only Debian's Node.js searches a directory named `nodejs`.
mv "$prefix/usr/share/nodejs" "$prefix/usr/share/node_modules"
ln -s node_modules "$prefix/usr/share/nodejs"
ln -s usr/share/node_modules "$prefix/node_modules"

# Debian's Jest reads its default module directory from a build variable that only Debian's Node.js defines.
cat >"$prefix/debian-config.cjs" <<'SCRIPT'
const variables = { ...process.config.variables, node_prefix: __dirname, node_relative_path: "usr/share/node_modules" };
Object.defineProperty(process, "config", { value: { ...process.config, variables } });
SCRIPT

cat >.tools/bin/jest <<'SCRIPT'
#!/bin/sh
tools=$(dirname "$(readlink -f "$0")")/..
export NODE_PATH="$tools/node-packages/node_modules"
exec "$tools/bin/node" --require "$tools/node-packages/debian-config.cjs" "$NODE_PATH/jest/bin/jest.js" "$@"
SCRIPT
chmod +x .tools/bin/jest
