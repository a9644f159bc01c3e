"""What systems learn from: imported corpora, and training splits with held-out functions removed."""
