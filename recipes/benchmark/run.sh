#!/usr/bin/env bash
# Kaldi and hmmrec side by side on one thread. Run it on an idle Linux machine; khatt takes about half an hour.
# usage: recipes/benchmark/run.sh DATA WORK [options of compare.py]
#   khatt:      --frames 10
#   saintgall:  --ignore . --leaves 500 --gaussians 8000
# After that, BENCHMARK=large_vocabulary recipes/benchmark/run.sh DATA WORK TEXT compares the two with 200,000 words.
# Kaldi's programs come from PATH, or else are installed into WORK with micromamba.
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,7s/^# //p' "$0" >&2; exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../environment.sh" benchmark

if ! command -v gmm-decode-faster >/dev/null; then
  mkdir -p "$2"
  kaldi=$(cd "$2" && pwd)/kaldi-programs
  [ -d "$kaldi" ] || micromamba create -y -p "$kaldi" -c conda-forge "kaldi=5.5.1172=cpu*" >&2
  PATH=$PATH:$kaldi/bin
fi

# Both sides get one thread, and the BLAS kernels that are best for this CPU.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec python "$here/${BENCHMARK:-compare}.py" "$@"
