#!/usr/bin/env bash
# In a clone, runs the models' tests on the GPU, then every benchmark of a model, which gets the arguments.
set -u
cd "$(dirname "$0")/../../.."
status=0
python3 -m pytest -q -n 12 tests/baselines || status=1
python3 -m harness_experiments.speed models "$@" || status=1
exit "$status"
