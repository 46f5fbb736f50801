# The stages that the corpora share. A corpus's run.sh sets `name` and sources this. It may first set `options` for
# training, `parts` to score, `ignore`, `rules`, `extras`, and these functions.

parts=${parts:-dev test}
declare -F prepare >/dev/null || prepare() { :; }
declare -F decode >/dev/null || decode() { hmmrec decode "$@"; }
declare -F corpus >/dev/null || corpus() { echo "$data/$1.tsv"; }
declare -F reference >/dev/null || reference() { corpus "$1"; }

usage() {
  echo "usage: $0 [--stage N] [--jobs N] [--kind KIND] [--criterion NAME] [--text FILE] [--config FILE.toml] DATA [WORK]" >&2
  echo "DATA holds the corpus. Stages: 1 train, 2 decode, 3 score, 4 align." >&2
  exit 2
}

stage=1 jobs=()
while [[ ${1:-} == -* ]]; do
  [ $# -ge 2 ] || usage
  case $1 in
    --stage) stage=$2 ;;
    --jobs) jobs=(--jobs "$2") ;;
    --kind | --criterion | --text | --config) options+=("$1" "$2") ;;
    *) usage ;;
  esac
  shift 2
done
[[ $# -ge 1 && $# -le 2 && $stage =~ ^[0-9]+$ ]] || usage
case ${options[*]:-} in *hybrid* | *tandem* | *seq2seq*) extras=neural ;; esac
data=$1 work=${2:-exp/$name}

command -v hmmrec >/dev/null || . "$(dirname "${BASH_SOURCE[0]}")/environment.sh" "${extras:-}"
mkdir -p "$work"

if [ "$stage" -le 1 ]; then
  prepare
  dev=()
  [[ $parts != *dev* ]] || dev=(--dev "$(corpus dev)")
  hmmrec train "$(corpus train)" "$work/model" ${dev[@]+"${dev[@]}"} ${options[@]+"${options[@]}"} ${jobs[@]+"${jobs[@]}"}
fi

if [ "$stage" -le 2 ]; then
  for part in $parts; do
    decode "$work/model" "$(corpus "$part")" -o "$work/$part.hypotheses.tsv" --overwrite ${jobs[@]+"${jobs[@]}"}
  done
fi

if [ "$stage" -le 3 ]; then
  for part in $parts; do
    echo "$name $part"
    hmmrec score "$(reference "$part")" "$work/$part.hypotheses.tsv" --ignore "${ignore:-}" --rules "${rules:-strict}"
  done
fi

if [ "$stage" -le 4 ]; then
  part=${parts%% *}
  hmmrec align "$work/model" "$(corpus "$part")" -o "$work/$part.words.tsv" --overwrite ${jobs[@]+"${jobs[@]}"}
fi
