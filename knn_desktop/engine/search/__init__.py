"""Exact neighbor search: a fast route shortlists, and the metric itself ranks."""
