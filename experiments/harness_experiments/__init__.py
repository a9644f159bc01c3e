"""Measurements that anyone can repeat: speed beside the stock tools, and small reproductions."""
