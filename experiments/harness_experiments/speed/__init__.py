"""The speed benchmarks. Run them with `python -m harness_experiments.speed`."""
