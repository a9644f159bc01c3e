"""Ranks stored runs and shows them."""
