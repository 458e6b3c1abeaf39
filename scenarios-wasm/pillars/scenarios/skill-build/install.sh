#!/bin/sh
# Makes the workspace a repository that holds the build, with an empty remote: install.sh BUILD REMOTE
set -eu
cp -R "$1/." .
git init --quiet --bare "$2"
git init --quiet
git config user.name tapgate
git config user.email tapgate@example.invalid
git remote add origin "$2"
