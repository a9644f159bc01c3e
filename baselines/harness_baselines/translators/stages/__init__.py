"""The work of their stages, which needs torch."""
