#!/bin/sh
# An adapter whose pre-clean rotates window.log into the place of app.log.
while read -r request; do
  case $request in *preclean*) ln window.log next.log && mv next.log app.log ;; esac
  id=${request#*\"id\":}
  echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%[,\}]*},\"result\":{\"capabilities\":[]}}"
done
