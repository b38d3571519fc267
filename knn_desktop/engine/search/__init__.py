"""Exact neighbor search: a Searcher shortlists, and the metric itself ranks."""
