"""Changing a column's kind. Reading, the window and `knn --kind` on a project all do it here."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, KINDS, NOUNS, NUMBER_KINDS, TIME_KINDS, Column
from knn_desktop.engine.data.labels import ABSENT, PRESENT, folded
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import DATE_ORDERS, GUESS_ALL, ReadOptions
from knn_desktop.files.tables.values.categories import in_natural_order
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.dates import has_order, settled_order
from knn_desktop.files.tables.values.numbers import settled_mark
from knn_desktop.files.tables.values.parse_column import ParsedColumn, as_dates, as_durations, as_numbers
from knn_desktop.wording import quoted


def converted(
    column: Column,
    kind: str,
    locale: ReadOptions = GUESS_ALL,
    lines: Ints | None = None,
    strict: bool = True,
) -> tuple[Column, str]:
    """The column as this kind, and a remark if cells became missing or a guess was made.

    `locale` has the decimal mark and date order for labels that do not show them, and `lines` has each
    row's line in a file. If `strict`, a kind that no cell can have is refused.
    """
    if kind == column.kind or kind not in KINDS or (kind == "id" and column.kind not in TIME_KINDS):
        return replace(column, kind=kind), ""
    if kind not in NUMBER_KINDS:
        return _as_categories(column, kind), ""
    if column.levels is None and kind == "numeric":
        return replace(column, kind=kind), ""
    if column.levels is None and kind == "duration" and column.kind != "date":
        remark = f"In {quoted(column.name)}, the numbers are read as seconds." if column.known.any() else ""
        return replace(column, kind=kind), remark
    parsed, guess = _parsed(column, kind, locale)
    if parsed.unparsed_count and not parsed.known_count:
        if column.kind in FLAG_KINDS and kind == "numeric":
            return replace(column, kind=kind, levels=None), ""
        if strict:
            example = quoted(column.spell(column.values[parsed.cells.rows_with(parsed.unparsed)[0]]))
            raise InputError(f"{quoted(column.name)} cannot be {kind}: {example} is not {NOUNS[kind]}.")
    remark = f"{parsed.note(column.name, kind, lines)} {guess}".strip()
    return replace(column, kind=kind, values=parsed.values, levels=None), remark


def _parsed(column: Column, kind: str, locale: ReadOptions) -> tuple[ParsedColumn, str]:
    """The labels as values of this kind, and a sentence if the order of dates was a guess."""
    cells, like = ColumnCells.of_labels(column.with_levels()), locale.column_like(column.name)
    shown_order = settled_order(cells.texts)
    order = shown_order or locale.date_order or "mdy"
    if kind == "duration":
        return as_durations(cells, like), ""
    if kind == "date":
        example = None if shown_order or like else next(filter(has_order, cells.texts), None)
        guess = f"{quoted(example)} is read {DATE_ORDERS[order]}." if example else ""
        return as_dates(cells, order, True, like), guess
    mark = settled_mark(cells.texts) or locale.decimal or "."
    numbers = as_numbers(cells, mark, like, True, locale.unit_like(column.name))
    if not numbers.known_count:
        # Times that were kept as labels become seconds or days, as other times do.
        for times in (as_durations(cells, like), as_dates(cells, order)):
            if times.known_count:
                return times, ""
    return numbers, ""


def _as_categories(column: Column, kind: str) -> Column:
    labeled = column.with_levels()
    if kind == "ordinal" and column.levels is not None:
        labeled = in_natural_order(labeled)
    if kind in FLAG_KINDS and column.kind not in FLAG_KINDS:
        labeled = labeled.reordered(_absent_and_present(labeled))
    return replace(labeled, kind=kind)


def _absent_and_present(column: Column) -> list[str]:
    levels = column.levels or ()
    states = [levels[int(code)] for code in np.unique(column.values[column.known])]
    if len(states) > 2:
        raise InputError(f"{quoted(column.name)} cannot be binary: it has {len(states)} different values.")
    states.sort(key=lambda state: (folded(state) in PRESENT) - (folded(state) in ABSENT))
    if len(states) == 2:
        return states
    digits = not states or states[0] in ("0", "1")
    if states and folded(states[0]) not in ABSENT:
        return ["0" if digits else "no", *states]
    return [*(states or ["0"]), "1" if digits else "yes"]
