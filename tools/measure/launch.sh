#!/usr/bin/env bash
# For `bazel run`: starts the module $1 on the program $2, in the folder that the user is in.
set -euo pipefail
WAVESIM=$(realpath "$2")
export WAVESIM PYTHONPATH=$BUILD_WORKSPACE_DIRECTORY
cd "$BUILD_WORKING_DIRECTORY"
exec python3 -m "tools.measure.$1" "${@:3}"
