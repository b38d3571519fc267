"""Moved to figures.vote_words."""

from knn_desktop.figures.vote_words import map_caution

__all__ = ["map_caution"]
