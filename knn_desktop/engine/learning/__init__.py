"""Settings learned from the targets: weights, spaces and rows to keep."""
