"""Intervals, their coverage and filled gaps, in words."""

import math

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.groups import scheme_phrase
from knn_desktop.engine.evaluation.scores import percent, spell_score
from knn_desktop.engine.uncertainty.assessment import Assessment
from knn_desktop.engine.uncertainty.intervals import Coverage
from knn_desktop.reports.text_tables import Rows
from knn_desktop.wording import counted, listed, spell_prediction

UNLIKE = "Unlike anything known: farther from the table than nearly all its own rows."
THIRDS = ("Lowest third", "Middle third", "Highest third")
FEWEST_FOR_THIRDS = 60


def spell_interval(target: Column, lower: float, upper: float) -> str:
    """Such as "152,000 to 231,000": rounded outward, to three digits of the width."""
    if target.kind == "numeric" and 0 < upper - lower < math.inf:
        finest = min(upper - lower, lower) if target.log and lower > 0 else upper - lower
        step = 10.0 ** (math.floor(math.log10(finest)) - 2)
        lower, upper = math.floor(lower / step) * step, math.ceil(upper / step) * step
        decimals = max(-round(math.log10(step)), 0)
        if decimals < 10 and max(-lower, upper) < 1e15:
            return f"{lower:z,.{decimals}f} to {upper:z,.{decimals}f}".replace("-", "−")
    return f"{spell_prediction(target, lower)} to {spell_prediction(target, upper)}"


def range_sentence(found: Assessment, with_level: bool = True) -> str:
    """Such as "90% range: 152,000 to 231,000". It is empty unless the target is values."""
    target, level = found.model.data.target_column, percent(found.model.settings.interval)
    if target is None or not found.model.data.has_values:
        return ""
    if found.interval is None:
        return f"Too few rows for a {level} range"
    return f"{level + ' ' if with_level else ''}range: {spell_interval(target, *found.interval)}"


def coverage_sentence(found: Coverage) -> str:
    rows = counted(len(found.truth), "true value")
    return f"The {percent(found.level)} ranges held {found.is_inside.mean():.1%} of {rows}."


def coverage_note(found: Coverage) -> str:
    return f"Predicted {scheme_phrase(found.model)}. No row helped to calibrate its own range."


def coverage_rows(found: Coverage) -> Rows:
    """The coverage and the median width: of all the rows, and of each third by predicted value."""
    answers, lower, upper = found.intervals
    kind, order = found.model.require_target().kind, np.argsort(answers, kind="stable")
    parts = {"All": order}
    if len(order) >= FEWEST_FOR_THIRDS:
        parts |= dict(zip(THIRDS, np.array_split(order, len(THIRDS)), strict=True))
    rows = [
        (
            name,
            f"{len(part):,}",
            f"{found.is_inside[part].mean():.1%}",
            spell_score(float(np.median((upper - lower)[part])), False, target_kind=kind),
        )
        for name, part in parts.items()
    ]
    return [("Predictions", "Rows", "Held", "Median width"), *rows]


def filling_sentence(before: Dataset, after: Dataset) -> str:
    """Such as "Filled 19 gaps from the neighbors, in mass, sex."."""
    counts = {column.name: column.missing - after[column.name].missing for column in before.attributes}
    if not (names := [name for name, count in counts.items() if count]):
        return "No attribute has gaps that neighbors can fill."
    return f"Filled {counted(sum(counts.values()), 'gap')} from the neighbors, in {listed(names)}."
