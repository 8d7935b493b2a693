#!/usr/bin/env bash
# Usage: python-env.sh FOLDER LOCKFILE
# Makes a Python 3.13 environment in FOLDER with exactly the packages of LOCKFILE.
set -euo pipefail
folder=$1 lock=$2
own_python="$(dirname "$folder")/python"

# Running it is the only test: a version manager's shim is on the PATH even when it leads nowhere.
if python3.13 -c '' 2>/dev/null; then
  python=python3.13
elif [ -x "$own_python/bin/python3.13" ]; then
  python="$own_python/bin/python3.13"
elif command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$(mkdir -p "$(dirname "$own_python")" && cd "$(dirname "$own_python")" && pwd)/python" \
    --override-channels --channel conda-forge python=3.13
  python="$own_python/bin/python3.13"
elif command -v uv >/dev/null; then
  uv python install --no-bin 3.13
  python=$(uv python find 3.13)
else
  echo "Python 3.13 is needed. Put python3.13, micromamba or uv on the PATH." >&2
  exit 1
fi

# Not venv --clear, which follows a link and would empty another checkout's environment.
rm -rf "$folder"
"$python" -m venv "$folder"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --requirement "$lock"
