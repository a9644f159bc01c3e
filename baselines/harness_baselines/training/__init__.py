"""The training loop, its batches and checkpoints. Nothing here knows a task."""
