"""Checks ordinary source files against their translations, function by function."""
