#!/bin/sh
# Rewrites constraints.txt: every dependency, extra and tool, keeping the versions already pinned there.
set -eu
echo uv | .venv/bin/uv pip compile pyproject.toml - --all-extras --group dev --group bench --group real \
    --universal --python-version 3.11 --no-header --no-annotate --quiet --output-file constraints.txt "$@"
