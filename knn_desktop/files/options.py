"""What to read, and the choices that reading otherwise guesses."""

import reprlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from types import EllipsisType
from typing import Any

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.errors import InputError

ALIGNED = " "
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": ALIGNED}
DECIMAL_MARKS = {".": "1,234.5", ",": "1.234,5"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western (Windows)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
}
TYPES: dict[str, tuple[Any, str]] = {
    "sheet": (str | None, "a sheet's name"),
    "separator": (str | None, "one character"),
    "encoding": (str | None, "a name such as utf-8"),
    "header": (bool | None, "True or False"),
    "transpose": (bool, "True or False"),
    "missing": (tuple | list, "a list of codes, such as ['-999']"),
    "na_is_missing": (bool | None, "True or False"),
    "target": (str | EllipsisType | None, "a column's name, or None"),
    "ignore": (tuple | list, "a list of column names"),
    "use": (tuple | list, "a list of column names"),
    "log": (tuple | list, "a list of column names"),
    "group": (str | EllipsisType | None, "a column's name, or None"),
    "by_time": (str | None, "a column's name"),
    "kinds": (Mapping, "a dictionary of column names and kinds"),
    "like": (Dataset | None, "a Dataset"),
    "most_rows": (Integral | None, "a whole number"),
}
"""What a caller from Python may give, and the words for it."""


@dataclass(frozen=True)
class Pasted:
    """Cells copied from a spreadsheet."""

    text: str
    name: str = ""
    """A file's name, to guess the target as if the cells were in that file."""


Source = Path | Pasted


@dataclass(frozen=True)
class ReadOptions:
    """None means guess, except for the target and the group."""

    sheet: str | None = None
    separator: str | None = None
    """One character; ALIGNED stands for any run of spaces and tabs."""
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    date_order: str | None = None
    na_is_missing: bool | None = None
    """Whether NA and None in a category column are gaps rather than labels."""
    target: str | EllipsisType | None = ...
    """`...` means guess, and None or "none" means no target."""
    ignore: tuple[str, ...] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)
    like: Dataset | None = None
    """The training table, when the source holds queries for it."""
    most_rows: int | None = None
    """Stop after this many rows, for a preview."""
    transpose: bool = False
    """Whether the file has a line for each attribute and a column for each row."""
    missing: tuple[str, ...] = ()
    """Codes that mean missing, such as "-999". With "none" among them, no other code is guessed."""
    group: str | EllipsisType | None = ...
    """The column whose rows are held out together. As for the target, None or "none" means no group."""
    by_time: str | None = None
    """The column by which earlier rows predict later ones. It is never guessed; "none" ends a project's."""
    use: tuple[str, ...] = ()
    """Columns that stay attributes, even if they look like a leak or a group."""
    log: tuple[str, ...] = ()
    """Columns to put on a logarithmic scale. "none" among them takes a project's own off it."""

    def __post_init__(self) -> None:
        for name, (kind, wanted) in TYPES.items():
            if not isinstance(value := getattr(self, name), kind):
                raise InputError(f"The option {name} must be {wanted}, not {reprlib.repr(value)}.")
        names = *self.ignore, *self.use, *self.log, *self.kinds, *self.kinds.values()
        if not all(isinstance(name, str) for name in names):
            raise InputError("The options ignore, use, log and kinds must give each column and kind by name.")
        if not all(isinstance(code, str) for code in self.missing):
            raise InputError("The option missing must give each code as text, such as '-999'.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"The separator must be one character, such as a comma, not {self.separator!r}.")
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise InputError(f"The decimal mark must be a point or a comma, not {self.decimal!r}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"The date order must be dmy or mdy, not {self.date_order!r}.")
        if self.most_rows is not None and self.most_rows < 1:
            raise InputError(f"At least one row must be read, not {self.most_rows}.")
        if self.like is not None and not self.missing:
            object.__setattr__(self, "missing", self.like.conventions.missing)

    @property
    def missing_codes(self) -> list[str]:
        return [code for code in self.missing if code != "none"]

    @property
    def expects_decimal_commas(self) -> bool:
        """Whether the options say so, or else the conventions of any of the training table's columns."""
        if self.decimal or self.like is None:
            return self.decimal == ","
        conventions = self.like.conventions
        return "," in (conventions.decimal, *(own.decimal for own in conventions.columns.values()))

    def column_like(self, name: str) -> Column | None:
        """The training table's column of this name, if it holds numbers."""
        index = None if self.like is None else self.like.find(name)
        column = None if self.like is None or index is None else self.like.columns[index]
        return column if column is not None and column.levels is None else None

    def unit_like(self, name: str) -> str:
        """The unit that the cells of the training table's column had, if any."""
        column = self.column_like(name)
        return "" if self.like is None or column is None else self.like.conventions.of(column.name).unit


GUESS_ALL = ReadOptions()


def means_none(name: object, names: Collection[str]) -> bool:
    """Whether an option asks for no column: by None, or by "none" unless one of the `names` is that."""
    return name is None or (name == "none" and "none" not in names)


@dataclass(frozen=True)
class Switch:
    """A guess that the file does not settle. `replace(options, **change)` takes the other side."""

    note: str
    """As it stands among the table's notes."""
    label: str
    change: Mapping[str, Any]
