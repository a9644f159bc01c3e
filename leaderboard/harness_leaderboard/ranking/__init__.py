"""From stored runs and published numbers to tables of scores."""
