#!/usr/bin/env bash
# ASL sentences as tracked points: Georgia Tech's CopyCat, from github.com/DhruvaBansal00/Deep-Learning-for-ASLR.
# For research. Dev and test are one signer each, whom training has not seen; all parts have the same 58 phrases.
set -euo pipefail
name=copycat
options=(--kind hybrid --config "$(dirname "$0")/config.toml")
. "$(dirname "$0")/../stages.sh"
