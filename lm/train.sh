#!/usr/bin/env bash
# Writes DIR/lm.arpa over DIR/lexicon.txt: a model of each text, pruned to NGRAMS (default 5 million) and interpolated
# with the weights that best predict DEV.
# usage: lm/train.sh ORDER DIR DEV TEXT...
set -euo pipefail
[ $# -ge 4 ] || { sed -n '2,4s/^# //p' "$0" >&2; exit 2; }
order=$1 dir=$2 dev=$3
shift 3

parts=()
for text in "$@"; do
  part=$dir/part${#parts[@]}.arpa
  hmmrec lm train "$text" --lexicon "$dir/lexicon.txt" --order "$order" -o "$part" --overwrite
  hmmrec lm prune "$part" --size "${NGRAMS:-5000000}" -o "$part" --overwrite
  parts+=("$part")
done
if [ $# -gt 1 ]; then
  hmmrec lm mix "${parts[@]}" --dev "$dev" -o "$dir/lm.arpa" --overwrite
  rm "${parts[@]}"
else
  mv "${parts[0]}" "$dir/lm.arpa"
fi
