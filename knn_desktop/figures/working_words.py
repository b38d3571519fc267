"""Moved to figures.vote_words."""

from knn_desktop.figures.vote_words import formula, likeness, term_heading

__all__ = ["formula", "likeness", "term_heading"]
