#!/usr/bin/env bash
# For `bazel run`: prints the table with the programs $1 and $2, in the folder that the user is in.
set -euo pipefail
WAVESIM=$(realpath "$1")
WAVESIM_FIT=$(realpath "$2")
export WAVESIM WAVESIM_FIT PYTHONPATH=$BUILD_WORKSPACE_DIRECTORY
cd "$BUILD_WORKING_DIRECTORY"
exec python3 -m tools.accuracy.table "${@:3}"
