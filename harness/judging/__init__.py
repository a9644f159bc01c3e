"""Decides whether a candidate is right, by running it."""
