"""Runs candidates against test scripts, in a sandbox."""
