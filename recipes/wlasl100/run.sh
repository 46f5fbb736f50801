#!/usr/bin/env bash
# From pixels to glosses, on constructed sentences: videos of single signs from WLASL (Li et al. 2020), as in
# github.com/JakobGr/ADA, joined end to end. For research only. It fetches a ResNet-18's weights.
set -euo pipefail
usage() {
  echo "usage: $0 [--stage N] [--jobs N] [--signs N] DATA [WORK]" >&2
  echo "Stages: 1 construct, 2 frozen network, 3 train the network, 4 HMM, 5 Transformer, 6 self-critical, 7 score." >&2
  exit 2
}
stage=1 signs=100 jobs=()
while [[ ${1:-} == -* ]]; do
  [ $# -ge 2 ] || usage
  case $1 in --stage) stage=$2 ;; --signs) signs=$2 ;; --jobs) jobs=(--jobs "$2") ;; *) usage ;; esac
  shift 2
done
[[ $# -ge 1 && $# -le 2 && $stage =~ ^[0-9]+$ ]] || usage
here=$(dirname "$0") data=$1 work=${2:-exp/wlasl100}
command -v hmmrec >/dev/null || . "$here/../environment.sh" neural
mkdir -p "$work"
cp "$here"/*.toml "$work"  # their paths are relative to them
sentences=$work/sentences

train() { hmmrec train "$sentences/train.tsv" "$work/$1" --dev "$sentences/dev.tsv" "${@:2}" ${jobs[@]+"${jobs[@]}"}; }

[ "$stage" -gt 1 ] || python "$here/construct.py" "$data" "$sentences" --signs "$signs"
[ "$stage" -gt 2 ] || train frozen --config "$work/frozen.toml"
[ "$stage" -gt 3 ] || hmmrec train "$sentences/train-signs.tsv" "$work/signs" --config "$work/signs.toml" ${jobs[@]+"${jobs[@]}"}
[ "$stage" -gt 4 ] || train hmm --config "$work/hmm.toml"
[ "$stage" -gt 5 ] || train supervised --from "$work/hmm" --kind seq2seq --config "$work/seq2seq.toml"
[ "$stage" -gt 6 ] || train self-critical --from "$work/supervised" --criterion scst --config "$work/seq2seq.toml"

score() {
  echo "$*"
  hmmrec decode "$work/$1" "$sentences/test.tsv" "${@:2}" ${jobs[@]+"${jobs[@]}"} | hmmrec score "$sentences/test.tsv"
}
score frozen
score hmm
score supervised --hmm-weight 0 --insertion-penalty 0
score self-critical --hmm-weight 0 --insertion-penalty 0
score self-critical
