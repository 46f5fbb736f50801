#!/usr/bin/env bash
# ASL sentences as the positions of the hands and the nose: RWTH-BOSTON-104, from
# github.com/ThaoNguyen15/AIND-Recognizer. For research. It has no dev part, so training holds sentences out.
set -euo pipefail
name=boston104 parts=test
options=(--config "$(dirname "$0")/config.toml")
. "$(dirname "$0")/../stages.sh"
