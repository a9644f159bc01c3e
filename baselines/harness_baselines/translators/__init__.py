"""The systems that learn to translate."""
