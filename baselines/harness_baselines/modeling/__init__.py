"""Packed forward passes over stock parameters, and the beam search."""
