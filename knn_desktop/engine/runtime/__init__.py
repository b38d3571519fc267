"""Errors, progress, limits, threads and processes. It knows nothing of kNN."""
