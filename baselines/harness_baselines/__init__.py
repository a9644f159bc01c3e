"""The trainable systems. Only `modeling` and `training` import torch, and only when a stage runs."""
