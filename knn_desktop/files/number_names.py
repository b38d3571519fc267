"""Whether a first row of numbers is a header: wavelengths, years, doses or codes."""

import math
from collections.abc import Sequence
from itertools import pairwise

from knn_desktop.files.dates import is_date
from knn_desktop.files.grid import Row
from knn_desktop.files.numbers import is_number, parse_number
from knn_desktop.files.shape import Shape, is_word

MOST_COLUMNS = 40
MOST_ROWS = 50
LONG_SCALE = 8
"""So many evenly spaced numbers are no accident."""


def signs_of_names(row: Row, below: Sequence[Row], shape: Shape) -> set[str]:
    """The ways in which the row's numbers are unlike the rows below it. Two make it a header."""
    below = [other for other in below[:MOST_ROWS] if len(other.cells) == len(row.cells)]
    places = [place for place in sorted(shape.measured) if place < len(row.cells)][:MOST_COLUMNS]
    if len(below) < 2 or shape.repeats(row):
        return set()
    dates = [place for place in places if is_date(row.cells[place]) and not is_number(row.cells[place])]
    if len(dates) > 1 and all(is_number(below[0].cells[place]) for place in dates):
        return {"dates", "form"}
    columns = {place: [parse_number(other.cells[place]) for other in below] for place in places}
    columns = {place: column for place, column in columns.items() if is_number(row.cells[place])}
    names = [parse_number(row.cells[place]) for place in columns]
    if len(names) < 2 or len(set(names)) < len(names):
        return set()
    others = [[value for value, _ in numbers] for numbers in zip(*columns.values(), strict=True)]
    values = [value for value, _ in names]
    is_even = _is_even(values) and not _is_usual(list(map(_is_even, others)))
    is_sorted = len(values) > 5 and _is_sorted(values) and not _is_usual(list(map(_is_sorted, others)))
    known = [[number for number in column if not math.isnan(number[0])] for column in columns.values()]
    labels = [place for place, cell in enumerate(row.cells) if is_word(cell)]
    if _is_years(values) and not _is_usual(list(map(_is_years, others))):
        return {"order", "years"}
    signs = {
        "order": is_even or is_sorted,
        "length": is_even and len(values) >= LONG_SCALE,
        "size": len(below) > 2 and _is_nearly_all(list(map(_is_far, values, known))),
        "form": _is_nearly_all(list(map(_has_other_form, names, known))),
        "label": any(_is_unlike_labels(place, row, below, shape) for place in labels),
    }
    found = {sign for sign, holds in signs.items() if holds}
    # The first row of a sorted table is often a rare giant.
    is_weak = "order" not in found and (len(values) < 3 or not all(value % 1 == 0 for value in values))
    return set() if is_weak and len(found) < 3 else found


def _is_unlike_labels(place: int, row: Row, below: Sequence[Row], shape: Shape) -> bool:
    """Whether the row's word stands above numbers, above categories, or above codes such as S12."""
    own, *others = (any(map(str.isdigit, other.cells[place])) for other in (row, *below))
    return place in shape.measured or shape.has_categories(place) or (all(others) and not own)


def _is_years(values: Sequence[float]) -> bool:
    return len(values) > 2 and _is_sorted(values) and all(value in range(1900, 2101) for value in values)


def _is_sorted(values: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _is_even(values: Sequence[float]) -> bool:
    """Whether there are three or more, at equal steps. A long scale may be rounded."""
    steps = [after - before for before, after in pairwise(values)]
    slack = 0.1 if len(values) >= LONG_SCALE else 1e-6
    return len(steps) > 1 and all(math.isclose(step, steps[0], rel_tol=slack) for step in steps)


def _is_far(value: float, column: Sequence[tuple[float, str]]) -> bool:
    """Whether a value is outside the column by more than the column's own range."""
    least, most = (end((number for number, _ in column), default=math.nan) for end in (min, max))
    return max(least - value, value - most) > most - least


def _has_other_form(name: tuple[float, str], column: Sequence[tuple[float, str]]) -> bool:
    """A whole number above fractions, or 400 nm above bare numbers."""
    value, unit = name
    return _is_nearly_all([own != unit or (value % 1 == 0 != number % 1) for number, own in column])


def _is_nearly_all(facts: Sequence[bool]) -> bool:
    return sum(facts) > 0.75 * len(facts)


def _is_usual(facts: Sequence[bool]) -> bool:
    return sum(facts) > 0.2 * len(facts)
