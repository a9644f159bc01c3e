"""The benchmarks, one in each module or folder."""
