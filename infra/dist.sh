#!/usr/bin/env bash
# Usage: dist.sh FOLDER
# Leaves an archive for each of $PLATFORMS in FOLDER. Build the console first, since the binary embeds it.
set -euo pipefail
mkdir -p "${1:?usage: dist.sh FOLDER}"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
[ -f functions/console/built/site/index.html ] || { echo "The console is not built; run make console." >&2; exit 1; }

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}; do
  name="agentforge-${platform/\//-}"
  rm -rf "${out:?}/$name" && mkdir "$out/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -ldflags '-s -w' -o "$out/$name/" ./cmd/agentforge
  cp README.md "$out/$name/"
  tar -C "$out" -czf "$out/$name.tar.gz" "$name"
  rm -r "${out:?}/$name"
done
