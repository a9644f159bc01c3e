#!/usr/bin/env bash
# In a clone: gpu.sh [PART]... [OPTION]... runs the models' tests and benchmarks on the GPU, by default every part.
# The benchmarks get the options, such as --data-dir. A part that has not ended in eight minutes is stopped, and fails.
set -u
cd "$(dirname "$0")/../../.."

# The most valuable come first. All but `tests` and `decoding` are one row of the benchmarks.
all=(tests advfusion decoding sumgen back-translation llama-fusion llama-adapter task-adapter full mlm-adapter
     gpu-parity gpu-graphs gpu-fp16 projection compilation fusion checkpoint)

parts=()
while [[ $# -gt 0 && $1 != -* ]]; do
    [[ " ${all[*]} " == *" $1 "* ]] || { echo "There is no part $1. Choose from: ${all[*]}." >&2; exit 2; }
    parts+=("$1")
    shift
done

failed=()
for part in "${parts[@]:-${all[@]}}"; do
    case $part in
        tests) line=(env TORCHINDUCTOR_COMPILE_THREADS=1 python3 -m pytest -q -n 12 --dist worksteal tests/baselines) ;;
        decoding) line=(python3 -m harness_experiments.speed beam llama-decoding validation "$@") ;;
        *) line=(python3 -m harness_experiments.speed "$part" "$@") ;;
    esac
    # `timeout` gives the part a process group of its own, which Ctrl-C would not reach.
    timeout 8m "${line[@]}" &
    trap 'kill $!; exit 130' INT TERM
    wait $! || failed+=("$part")
done
[[ ${#failed[@]} -eq 0 ]] || { echo "Failed: ${failed[*]}" >&2; exit 1; }
