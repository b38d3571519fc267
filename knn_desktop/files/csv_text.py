"""Rows of cells to CSV text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np

from knn_desktop.engine.arrays import Floats

SAMPLE = 100
"""If so many numbers repeat themselves, as probabilities do, each distinct one is spelled once."""


def as_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    text = io.StringIO()
    # With "\n" as the line end, the csv module would leave a lone "\r" unquoted.
    csv.writer(_UnixLines(text), delimiter=separator).writerows(rows)
    return text.getvalue()


class _UnixLines:
    def __init__(self, text: io.StringIO) -> None:
        self._text = text

    def write(self, line: str) -> int:
        return self._text.write(line.removesuffix("\r\n") + "\n")


def write_rows(file: BinaryIO, rows: Iterable[Sequence[str]]) -> None:
    file.write(as_text(rows).encode("utf-8", "replace"))


def write_columns(file: BinaryIO, columns: Sequence[Sequence[str]]) -> None:
    """As `write_rows`, but several times quicker where no cell needs quotes."""
    plain = "\n".join([*map(",".join, zip(*columns, strict=True)), ""])
    # If the text has only the marks that joining put in, no cell holds one.
    is_plain = plain.count(",") + plain.count("\n") == sum(map(len, columns))
    if is_plain and '"' not in plain and "\r" not in plain and (len(columns) > 1 or all(columns[0])):
        file.write(plain.encode("utf-8", "replace"))
    else:
        write_rows(file, zip(*columns, strict=True))


def spell_numbers(numbers: Floats) -> list[str]:
    """The shortest texts that give the same floats back; empty for NaN."""
    if len(numbers) > SAMPLE and 2 * len(set(numbers[:SAMPLE].tolist())) < SAMPLE:
        distinct, places = np.unique(numbers.astype(float).view(np.int64), return_inverse=True)
        return np.array(_spelled(distinct.view(float)), object)[places].tolist()
    return _spelled(numbers)


def _spelled(numbers: Floats) -> list[str]:
    joined = ",".join(map(repr, numbers.tolist())) + ","
    return joined.replace(".0,", ",").replace("nan", "").split(",")[: len(numbers)]
