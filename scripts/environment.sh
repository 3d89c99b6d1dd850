#!/bin/sh
# Installs into .venv, creating it if need be, at the versions in constraints.txt: environment.sh WHAT ARGUMENT...
set -eu
python=${PYTHON:-python3}

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
    echo "ogive needs Python 3.11 or later. Name one: make PYTHON=python3.12" >&2
    exit 1
}
if [ ! -x .venv/bin/uv ]; then
    "$python" -c 'import ensurepip' 2>/dev/null || sh scripts/system-packages.sh venv
    echo "Creating .venv and installing uv in it"
    "$python" -m venv .venv
    .venv/bin/python -m pip install --quiet --constraint constraints.txt uv
fi
echo "Installing $1 in .venv"
shift
.venv/bin/uv pip install --python .venv/bin/python --constraint constraints.txt "$@"
