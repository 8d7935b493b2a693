#!/usr/bin/env bash
# Usage: golangci-lint.sh FOLDER VERSION
# Installs FOLDER/bin/golangci-lint: conda-forge's build if it can, since compiling it takes minutes.
set -euo pipefail
mkdir -p "$(dirname "$1")"
folder="$(cd "$(dirname "$1")" && pwd)/$(basename "$1")" version=$2

rm -rf "$folder"
if command -v micromamba >/dev/null &&
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "golangci-lint==$version"; then
  exit
fi
GOBIN="$folder/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
