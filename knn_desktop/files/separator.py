"""Which character separates the cells."""

import csv
import re
from collections.abc import Sequence

from knn_desktop.files.aligned import evenness, evenness_of, phrases, usual_width, words
from knn_desktop.files.numbers import is_number
from knn_desktop.files.options import ALIGNED

DELIMITERS = "\t;,|"
EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]*', re.IGNORECASE)


def guess_separator(lines: Sequence[str]) -> str:
    """`lines` are the first ones that are not blank."""
    if (hint := EXCEL_HINT.fullmatch(lines[0])) and hint[1] not in '"\r':
        return hint[1]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if _is_column_of_numbers(lines):
        return ";"
    rows = {delimiter: _split(lines, delimiter) for delimiter in DELIMITERS}
    scores = {delimiter: evenness([*map(len, rows[delimiter])]) for delimiter in DELIMITERS}
    best = max(scores.values())
    delimiter = _likeliest(lines, [d for d in DELIMITERS if scores[d] == best]) if best else ","
    if _is_aligned(lines, rows[delimiter], best):
        return ALIGNED
    if best < 0.2 and len(rows[delimiter][0]) == len(rows[delimiter][-1]) == 1:
        # One column, with a comma in a few of its cells.
        return min(",\t;|", key=scores.__getitem__)
    return delimiter


def _split(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line.split(delimiter) for line in lines]


def _likeliest(lines: Sequence[str], delimiters: list[str]) -> str:
    if len(delimiters) == 1:
        return delimiters[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("".join(lines)[:10_000], delimiters=delimiters)
    return dialect.delimiter if dialect and dialect.delimiter in delimiters else delimiters[0]


def _is_column_of_numbers(lines: Sequence[str]) -> bool:
    """One name above numbers such as 1,5, whose commas separate nothing."""
    name, *rest = lines
    named = not set(name) & set(DELIMITERS) and not is_number(name)
    return named and any("," in line for line in rest) and all(map(is_number, rest))


def _is_aligned(lines: Sequence[str], rows: list[list[str]], rival: float) -> bool:
    """Whether spaces cut the lines better than the delimiter that gave `rows`, whose evenness is `rival`."""
    cut = max((words, phrases), key=lambda cut: evenness_of(cut, lines))
    score = evenness_of(cut, lines)
    if not score or _most([any(map(_has_delimiter, cut(line))) and '"' not in line for line in lines]):
        return False
    if score >= rival and _most([any(map(_is_several_numbers, row[:50])) for row in rows]):
        return True
    if rival >= 0.5 or (rival and score <= rival):
        return score > rival
    padded = _most(["  " in line.strip() for line in lines])
    has_numbers = _most([any(map(is_number, cut(line))) for line in lines[1:]])
    is_wide = usual_width([len(cut(line)) for line in lines]) > 2
    return padded or (has_numbers and score >= 0.5) or (is_wide and score == 1)


def _has_delimiter(cell: str) -> bool:
    return any(delimiter in cell for delimiter in DELIMITERS) and (cell[-1] == "," or not is_number(cell))


def _is_several_numbers(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and not is_number(cell) and sum(map(is_number, parts)) > max(1, len(parts) / 2)


def _most(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) > len(facts)
