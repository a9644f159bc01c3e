"""The trainable systems. Only `modeling` and `training` import torch, and only when a stage runs."""

import os

# Read when torch loads. By default an idle OpenMP thread spins 300,000 times before it sleeps, which on a busy machine
# keeps the core from the very thread that it waits for. Sleeping at once is slower on an idle one.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
