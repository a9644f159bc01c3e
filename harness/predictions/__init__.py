"""Reads anyone's outputs, and lines them up with a split's examples."""

from harness.predictions.alignment import align, is_for, with_ids
from harness.predictions.entries import Entry, Outputs, entry
from harness.predictions.formats import read_ids, read_outputs, read_references

__all__ = [
    "Entry",
    "Outputs",
    "align",
    "entry",
    "is_for",
    "read_ids",
    "read_outputs",
    "read_references",
    "with_ids",
]
