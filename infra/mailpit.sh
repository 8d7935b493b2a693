#!/usr/bin/env bash
# Usage: mailpit.sh FOLDER
# Leaves FOLDER/mailpit, a real SMTP server that keeps what it is sent. One that is already there is kept.
set -euo pipefail
mkdir -p "${1:?usage: mailpit.sh FOLDER}"
folder=$(cd "$1" && pwd)
[ -x "$folder/mailpit" ] && exit 0

# A build from conda-forge takes seconds to install; compiling takes minutes.
if command -v micromamba >/dev/null; then
  # The link is made last, so an installation that was interrupted is made again.
  micromamba create --quiet --yes --prefix "$folder/env" --override-channels --channel conda-forge mailpit
  ln -sf env/bin/mailpit "$folder/mailpit"
else
  CGO_ENABLED=0 GOBIN="$folder" go install github.com/axllent/mailpit@v1.33.1
fi
