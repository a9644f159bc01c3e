"""Builds and runs untrusted programs, confined and within limits. It knows no language."""
