"""Work that is done once: stages in folders, and small results as JSON."""
