"""From a system, or from its outputs, to a stored and scored run."""
