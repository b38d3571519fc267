"""The sizes past which the product refuses."""

from dataclasses import dataclass

from knn_desktop.engine.runtime.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    name: str
    cure: str

    def check(self, amount: float, subject: str = "The table") -> None:
        if amount > self.most:
            raise InputError(f"{subject} is past the limit of {self.name}. {self.cure}")


FILE_BYTES = Limit(2 * 2**30, "2 GiB", "Save a sample of its rows and open that.")
ROWS = Limit(10_000_000, "10 million rows", "Save a sample of its rows and open that.")
COLUMNS = Limit(20_000, "20,000 columns", "Keep only the columns that you need.")
CELLS = Limit(200_000_000, "200 million cells", "Keep fewer rows or columns.")
CLASSES = Limit(1_000, "1,000 classes", "Choose another target, or merge classes.")
PIXELS = Limit(100_000_000, "100 megapixels", "Choose a smaller size or a lower dpi.")
MATRIX_ROWS = Limit(20_000, "20,000 rows for a distance matrix", "Use a sample of the rows.")

LARGEST_NUMBER = 1e150
"""Squares of anything larger overflow."""


def check_size(name: str, largest: float) -> None:
    if largest > LARGEST_NUMBER:
        raise InputError(f"“{name}” has a number past the limit of {LARGEST_NUMBER:g}. Use a larger unit.")


def check_shape(rows: int, columns: int) -> None:
    """Refuses a table of this size if it is past a limit."""
    ROWS.check(rows)
    COLUMNS.check(columns)
    CELLS.check(rows * columns)
