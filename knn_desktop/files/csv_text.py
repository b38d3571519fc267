"""Rows of cells to CSV text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from knn_desktop.engine.arrays import Floats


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


def spell_numbers(numbers: Floats) -> list[str]:
    """The shortest texts that give the same floats back; empty for NaN."""
    joined = ",".join(map(repr, numbers.tolist())) + ","
    return joined.replace(".0,", ",").replace("nan", "").split(",")[: len(numbers)]
