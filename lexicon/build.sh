#!/usr/bin/env bash
# Writes DIR/lexicon.txt from the texts. SIZE, WHOLE, SCHEME (a name, or a file like those in schemes/) and GOLD
# (segmentations for the segmenter to learn from) may be set in the environment.
# usage: lexicon/build.sh word|morph|paw|char DIR TEXT...
set -euo pipefail
[ $# -ge 3 ] || { sed -n '2,4s/^# //p' "$0" >&2; exit 2; }
unit=$1 dir=$2
shift 2
mkdir -p "$dir"

options=(--unit "$unit" ${SIZE:+--size "$SIZE"})
[[ $unit = word || $unit = char ]] || options+=(${WHOLE:+--whole "$WHOLE"})
if [ "$unit" = morph ]; then
  hmmrec lexicon learn "$@" ${GOLD:+"$GOLD"} -o "$dir/segmenter" --overwrite
  options+=(--segmenter "$dir/segmenter" ${SCHEME:+--scheme "$SCHEME"})
fi
hmmrec lexicon build "$@" "${options[@]}" -o "$dir/lexicon.txt" --overwrite
