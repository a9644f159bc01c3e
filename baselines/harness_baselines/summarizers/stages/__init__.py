"""The work of the summarizers' stages."""
