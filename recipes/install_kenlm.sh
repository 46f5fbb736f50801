#!/usr/bin/env bash
# Installs KenLM's Python module with the `python` on PATH. Needs a C++ compiler.
# `pip install kenlm` fails since Python 3.13: release 0.3.0 holds C++ from an old Cython, which is written again here.
set -euo pipefail
python -c 'import kenlm' 2>/dev/null && exit

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python -m pip install --quiet --target tools cython
python -m pip download --quiet --no-deps --no-binary kenlm kenlm==0.3.0
tar xf kenlm-0.3.0.tar.gz
cd kenlm-0.3.0
PYTHONPATH=../tools python -m cython --cplus -3 python/kenlm.pyx
python -m pip install --quiet .
