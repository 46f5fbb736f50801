# Sourced by the scripts that set themselves up: puts hmmrec on PATH, installing it into .venv if need be.
# usage: . recipes/environment.sh EXTRAS      (`test,lint`, or "" for none: with no argument it would see its caller's)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${HMMREC_VENV:-$root/.venv}

if [ ! -x "$venv/bin/pip" ]; then
  for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python ""; do
    [ -n "$python" ] || { echo "hmmrec needs Python 3.11 or later; set PYTHON to one" >&2; exit 1; }
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then break; fi
  done
  "$python" -m venv "$venv"
fi

stamp=$venv/installed-${1:-base}
if [ "$(cat "$stamp" 2>/dev/null)" != "$root $(cksum <"$root/pyproject.toml")" ]; then
  echo "installing hmmrec into $venv" >&2
  # The torch that the tests and recipes have been run with.
  case ${1:-} in *neural*) torch=torch==2.13.0 ;; *) torch= ;; esac
  "$venv/bin/pip" install --quiet --disable-pip-version-check $torch --editable "$root${1:+[$1]}" >&2
  echo "$root $(cksum <"$root/pyproject.toml")" >"$stamp"
fi
PATH=$venv/bin:$PATH
