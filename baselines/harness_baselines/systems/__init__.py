"""One short stage graph for each system."""
