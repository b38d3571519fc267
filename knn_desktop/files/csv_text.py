"""Rows of cells to CSV text."""

import csv
import io
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import BinaryIO

from knn_desktop.engine.arrays import Floats
from knn_desktop.files import arrow


def as_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    """The rows as CSV, with Unix line ends."""
    lines: list[str] = []
    # With "\n" as its line end, the csv module would leave a lone "\r" unquoted.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator).writerows(rows)
    return "\n".join([*(line[:-2] for line in lines), ""])


def write_rows(file: BinaryIO, rows: Iterable[Sequence[str]]) -> None:
    file.write(as_text(rows).encode("utf-8", "replace"))


def write_columns(file: BinaryIO, columns: Sequence[arrow.Strings]) -> None:
    """As `write_rows`, but several times quicker where no cell needs quotes."""
    import pyarrow as pa
    import pyarrow.csv

    table, text = pa.Table.from_arrays(columns, [""] * len(columns)), io.BytesIO()
    try:
        pyarrow.csv.write_csv(
            table, text, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        )
    except ValueError:
        # Some cell needs quotes, and pyarrow can only put them on all.
        write_rows(file, zip(*(column.to_pylist() for column in columns), strict=True))
    else:
        file.write(text.getvalue())


def spell_numbers(numbers: Floats) -> list[str]:
    """The shortest texts that give the same floats back; empty for NaN."""
    joined = ",".join(map(repr, numbers.tolist())) + ","
    return joined.replace(".0,", ",").replace("nan", "").split(",")[: len(numbers)]
