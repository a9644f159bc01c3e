"""The systems that learn to summarize. Planning imports no torch; `stages` does the work."""
