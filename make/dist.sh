#!/bin/sh
# Lays a release out as an installation prefix, and packs it as DIRECTORY.tar.gz with a checksum.
# Usage: make/dist.sh TAPGATE DIRECTORY
set -eu

tapgate=$1 prefix=$2
checkout=$(dirname "$0")/..
share=$prefix/share

rm -rf "$prefix"
mkdir -p "$prefix/bin" "$share/tapgate" "$share/doc/tapgate" \
  "$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d"
install -m 755 "$tapgate" "$prefix/bin/tapgate"
"$tapgate" generate completions bash > "$share/bash-completion/completions/tapgate"
"$tapgate" generate completions zsh > "$share/zsh/site-functions/_tapgate"
"$tapgate" generate completions fish > "$share/fish/vendor_completions.d/tapgate.fish"
"$tapgate" generate man "$share/man/man1"
"$tapgate" generate schema > "$share/tapgate/registry.schema.json"
"$checkout/host/crates/languages/python/ship-engine.sh" "$tapgate" "$share/tapgate"
cp -R "$checkout/wit" "$share/tapgate/"
cp -R "$checkout/README.md" "$checkout/CHANGELOG.md" "$checkout"/LICENSE-* "$checkout/docs" "$share/doc/tapgate/"

cd "$(dirname "$prefix")"
name=$(basename "$prefix")
tar -czf "$name.tar.gz" "$name"
if command -v sha256sum > /dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi \
  > "$name.tar.gz.sha256"
echo "$prefix.tar.gz"
