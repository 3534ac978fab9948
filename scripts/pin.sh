#!/usr/bin/env bash
# Rewrites constraints.txt with the newest versions that pyproject.toml allows.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
  --no-emit-package reverie-client --no-header --no-annotate --quiet "$@" --output-file constraints.txt
