"""The working of a distance, in words."""

import math

import numpy as np

from knn_desktop.engine.model import Model
from knn_desktop.engine.working import Working
from knn_desktop.files.wording import listed

MOST_TERMS = 5


def term_heading(model: Model) -> str:
    """What the metric adds up."""
    power = model.search_space.p
    if model.settings.metric == "cosine":
        return "δ²/2"
    return "w δ" if power in (1, math.inf) else "w δ²" if power == 2 else "w δᵖ"


def formula(model: Model, working: Working) -> str:
    """The arithmetic of the first row's distance, such as "√(4 + 9) = 3.606"."""
    terms, distance, power = working.terms[:, 0], f"{working.distances[0]:.4g}", model.search_space.p
    terms, is_cosine = terms[~np.isnan(terms)], model.settings.metric == "cosine"
    if not len(terms):
        return f"{distance}, since {'a zero vector has no angle' if is_cosine else 'no attribute counts'}"
    if not np.isfinite(terms).all():
        return distance
    spelled = [f"{term:.3g}" for term in terms[: MOST_TERMS + 1]]
    is_long = len(terms) > MOST_TERMS
    if power == math.inf:
        return f"{'the largest term' if is_long else 'max(' + ', '.join(spelled) + ')'} = {distance}"
    total = f"{terms.sum():.4g}" if is_long else " + ".join(spelled)
    grouped = f"({total})" if "+" in total else total
    if working.divisors is not None:
        return f"{grouped} / {working.divisors[0]:.4g} = {distance}"
    if power == 1 or is_cosine:
        return distance if total == distance else f"{total} = {distance}"
    return f"√{grouped} = {distance}" if power == 2 else f"{grouped}^(1/{power:g}) = {distance}"


def likeness(working: Working, row: int) -> str:
    """What makes one of the rows near, and what keeps it from being nearer."""
    shares, differences = working.shares[:, row], working.differences[:, row]
    compared = np.flatnonzero(~np.isnan(shares))
    if not len(compared):
        return "nothing to compare"
    ranked = compared[np.argsort(shares[compared] + differences[compared] * 1e-12, kind="stable")]
    names = [working.columns[at].name for at in ranked]
    equal = int((differences[compared] == 0).sum())
    if equal == len(compared):
        skipped = [working.columns[at].name for at in np.flatnonzero(np.isnan(shares))]
        return f"equal in all, leaving out {listed(skipped, 2)}" if skipped else "equal in all"
    if len(names) == 1:
        return f"differs in {listed(names)}"
    near = f"equal in {listed(names[:equal], 1)}" if equal else f"closest in {listed(names[:1])}"
    return f"{near}; farthest in {listed(names[-1:])}"
