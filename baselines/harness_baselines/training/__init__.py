"""The training loop, its batches and checkpoints, and what each kind of stage does."""
