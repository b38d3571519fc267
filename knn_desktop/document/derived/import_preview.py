"""A quick reading for the preview, which has something to show even when the file is refused."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from knn_desktop.document.sources import require_lasting
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import Pasted, ReadOptions, Source
from knn_desktop.files.tables.formats import compressed
from knn_desktop.files.tables.read import Reading, naming, read
from knn_desktop.files.tables.sources import open_grid

WHOLE_BYTES = 1_000_000
"""A file up to this size is read whole, so that the guesses are the final ones."""
SOME_ROWS = 2000
FIRST_LETTERS = 6000


@dataclass(frozen=True, eq=False)
class ImportPreview:
    options: ReadOptions
    """As asked, less the choices for columns that no longer exist."""
    in_effect: ReadOptions
    """With the guesses filled in, as far as the reading got."""
    sheets: tuple[str, ...] = ()
    reading: Reading | None = None
    problem: str = ""
    first_lines: str = ""

    @classmethod
    def of(cls, source: Source, options: ReadOptions, progress: Progress) -> ImportPreview:
        try:
            require_lasting(source)
        except InputError as error:
            return cls(options, options, problem=str(error))
        problem = ""
        try:
            with naming(source):
                size = len(source.text) if isinstance(source, Pasted) else source.stat().st_size
            most_rows = None if size <= WHOLE_BYTES else SOME_ROWS
            plain = replace(options, target=..., ignore=(), kinds={}, most_rows=most_rows)
            try:
                reading = read(source, plain, progress)
            except InputError as error:
                # If only the guessed target is refused, the table shows, so that another can be chosen.
                plain = replace(plain, target=None)
                reading = read(source, plain, progress)
                if options.target is ...:
                    options, problem = replace(options, target=None), str(error)
            names = {None, ..., *reading.data.names}
            options = replace(
                options,
                target=options.target if options.target in names else ...,
                ignore=tuple(name for name in options.ignore if name in names),
                kinds={name: kind for name, kind in options.kinds.items() if name in names},
            )
            if (chosen := replace(options, most_rows=most_rows)) != plain:
                reading = read(source, chosen, progress)
        except InputError as error:
            return _refused(source, options, str(error), progress)
        return cls(options, reading.options, reading.sheets, reading, problem)

    @property
    def summary(self) -> str:
        if self.reading is None:
            return "This cannot be read as a table yet"
        return (
            f"The first {self.reading.summary}"
            if len(self.reading.data) == self.in_effect.most_rows
            else self.reading.summary
        )


def _refused(source: Source, options: ReadOptions, problem: str, progress: Progress) -> ImportPreview:
    in_effect, lines = options, ""
    sheets: tuple[str, ...] = ()
    with suppress(InputError, OSError, LookupError):
        # Another sheet than the one asked for may be readable, and give the names of all.
        grid = open_grid(source, replace(options, sheet=None), progress)
        in_effect, sheets = replace(grid.options, sheet=options.sheet or grid.options.sheet), grid.sheets
        if isinstance(source, Pasted):
            lines = source.text[:FIRST_LETTERS]
        elif grid.typed or source.suffix.lower() in compressed.SUFFIXES:
            rows = (row.cells for block in islice(grid.blocks(), 1) for row in block.first(100).rows())
            lines = "\n".join(map((grid.options.separator or "\t").join, rows))[:FIRST_LETTERS]
        elif not sheets:
            with source.open(encoding=in_effect.encoding, errors="replace") as file:
                lines = file.read(FIRST_LETTERS)
    return ImportPreview(options, in_effect, sheets, None, problem, lines)
