"""Finds the answer in what a model says, for files and live systems alike. The final answer wins."""
