"""Plumbing that knows nothing of the benchmarks: files, tables, the terminal, processes and plug-ins."""
