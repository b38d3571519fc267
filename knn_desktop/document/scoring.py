"""Forwards to `Analysis.scores_are_stale`."""

from typing import Any


def scores_are_stale(document: Any) -> bool:
    return document.analysis.scores_are_stale
