"""Distances, search, votes, maps and scores. No Qt, no files."""
