"""Turning a column into another kind, as forgivingly as a file is read."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.column import FLAG_KINDS, NOUNS, NUMBER_KINDS, Column
from knn_desktop.engine.errors import InputError
from knn_desktop.files.categories import in_natural_order
from knn_desktop.files.dates import has_order, parse_moment, settled_order
from knn_desktop.files.missing import is_missing_number
from knn_desktop.files.numbers import is_sign, parse_number, settled_mark
from knn_desktop.files.options import DATE_ORDERS, ReadOptions
from knn_desktop.files.wording import all_quoted, counted, quoted


def measure_of(text: str, kind: str, customs: ReadOptions) -> float:
    """The number or date that a text spells, or NaN. `customs` has the file's decimal mark and date order."""
    if kind == "date":
        text, order = text.strip(), settled_order([text]) or customs.date_order or "mdy"
        if text.isdigit():
            # A year alone, or 20310504.
            text = f"{text[:4]}-{text[4:6] or '01'}-{text[6:] or '01'}" if len(text) in (4, 8) else ""
        return parse_moment(text, order)
    # A point is how the table itself shows decimals.
    number, unit = parse_number(text, "." if "," not in text else customs.decimal or ".")
    return number if not unit or is_sign(unit) else math.nan


def _numbers(texts: Sequence[str], mark: str) -> Floats:
    """A unit is dropped only if all the numbers have the same: among plain ones, 5k is not 5."""
    parsed = [parse_number(text, mark) for text in texts]
    is_one_unit = len({unit for number, unit in parsed if not math.isnan(number)}) == 1
    return np.array(
        [n if is_one_unit or not unit or is_sign(unit) else math.nan for n, unit in parsed], float
    )


def converted(column: Column, kind: str, customs: ReadOptions) -> tuple[Column, str]:
    """The column as this kind, and a remark if cells were lost or a guess was made."""
    if kind not in NUMBER_KINDS or kind == column.kind or (column.levels is None and kind == "numeric"):
        is_unranked = kind == "ordinal" and column.kind != kind
        return (in_natural_order(column) if is_unranked else column).as_kind(kind), ""
    source = column.with_levels()
    levels = source.levels or ()
    shown_order = settled_order(levels)
    order = shown_order or customs.date_order or "mdy"
    if kind == "date":
        customs = replace(customs, date_order=order)
        numbers = np.array([measure_of(level, kind, customs) for level in levels], float)
    else:
        numbers = _numbers(levels, settled_mark(levels) or customs.decimal or ".")
    if column.kind in FLAG_KINDS and kind == "numeric" and np.isnan(numbers).all():
        return replace(column, kind=kind, levels=None), ""
    values = source.recoded(numbers)
    codes, counts = np.unique(source.values[np.isnan(values) & source.known], return_counts=True)
    strays = {levels[int(code)]: int(count) for code, count in zip(codes, counts, strict=True)}
    strays = {text: count for text, count in strays.items() if not is_missing_number(text)}
    lost, name = sum(strays.values()), quoted(column.name)
    if lost > np.isfinite(values).sum():
        raise InputError(f"{name} cannot be {kind}: {quoted(next(iter(strays)))} is not {NOUNS[kind]}.")
    remark = f"In {name}, {counted(lost, 'cell')} became missing: {all_quoted([*strays])}." * bool(lost)
    if kind == "date" and not shown_order and (example := next(filter(has_order, levels), None)):
        remark = f"{remark} {quoted(example)} is read {DATE_ORDERS[order]}.".strip()
    return replace(column, kind=kind, values=values, levels=None), remark
