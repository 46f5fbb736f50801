#!/usr/bin/env bash
# Installs what the tests need into .venv and runs them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
. recipes/environment.sh test,neural,cluster
exec python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@"
