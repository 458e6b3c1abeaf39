#!/bin/sh
# Emits the skills in the layout of one tool, and a manifest of them: build.sh TOOL BUILD-ID DESTINATION
set -eu
tool=$1 build=$2 destination=$3
case $tool in
  claude | gemini) skills=.$tool/skills ;;
  copilot) skills=.github/skills ;;
  *) echo "no layout for $tool" >&2 && exit 2 ;;
esac

cd "$(dirname "$0")/skills"
files=
for file in */*; do
  directory=$skills/${file%/*}
  mkdir -p "$destination/$directory"
  sed "s|@TOOL@|$tool|; s|@BUILD@|$build|; s|@DIRECTORY@|$directory|" "$file" >"$destination/$skills/$file"
  files="$files${files:+, }\"$skills/$file\""
done
echo "{\"tool\": \"$tool\", \"build\": \"$build\", \"files\": [$files]}" >"$destination/manifest.json"
