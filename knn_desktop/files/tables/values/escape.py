"""The leading apostrophe that keeps text from running as a formula, or from reading as missing."""

import re
from collections.abc import Sequence

from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.values.missing import DOUBTFUL, doubtful_word, is_missing_label

FORMULA_STARTS = tuple("=+-@＝＋－＠")
PLAIN_CELL = r"^(-\d[\d.,]*$|[^-=+@＝＋－＠\pZ\pC]|$)"
"""Surely no formula. In the syntax of RE2, for pyarrow."""
SIGNED_NUMBER = re.compile(r"[-+][$€£]?[.,]?\d[\d.,\u00a0 ]*+([eE][-+]?\d+)?[%€]?")
END_QUOTED = re.compile(r"[-+][\w.]*'")
"""No formula, as its quote is never closed. So the apostrophe that starts '-1' is no escape."""


def runs_as_formula(text: str) -> bool:
    text = text.strip()
    return text.startswith(FORMULA_STARTS) and not (
        SIGNED_NUMBER.fullmatch(text) or END_QUOTED.fullmatch(text)
    )


def is_escaped(text: str) -> bool:
    """Whether an escape starts the text. Another apostrophe, as in 't Hooft, is part of it."""
    bare = text.lstrip("'")
    return bare != text and (runs_as_formula(bare) or _looks_missing(bare))


def escape_cell(text: str) -> str:
    """A cell that no spreadsheet runs. Numbers stay as they are."""
    return "'" + text if runs_as_formula(text) or is_escaped(text) else text


def escape_written(cells: arrow.Strings) -> arrow.Strings:
    """As `escape_cell`, for cells taken from a file, which may be escaped already."""
    if arrow.matches(cells, PLAIN_CELL).all():
        return cells
    return arrow.to_strings("'" + cell if runs_as_formula(cell) else cell for cell in cells.to_pylist())


def _escape_label(text: str) -> str:
    """As `escape_cell`, for text that is known to be a label even if it is spelled ? or NA."""
    return "'" + text if _looks_missing(text) else escape_cell(text)


def escape_labels(labels: Sequence[str]) -> list[str]:
    """A column's labels. Among plain words, NA and none read back as they are, and so need no mark."""
    others = [label for label in labels if doubtful_word(label) is None]
    are_words = bool(others) and not any(map(str.isdigit, "".join(others)))
    return [label if are_words and doubtful_word(label) else _escape_label(label) for label in labels]


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and is_escaped(text) else text


def _looks_missing(text: str) -> bool:
    return bool(text.strip()) and is_missing_label(text, DOUBTFUL)
