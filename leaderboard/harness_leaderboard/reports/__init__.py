"""What is shown of single runs: errors, comparisons, attention and examples."""
