"""Whether a translation behaves like its source: both run on the same inputs, each in its own language."""
