"""How a table's file was written. A second file, and typed text, are read in the same way."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class ColumnConventions:
    decimal: str | None = None
    date_order: str | None = None
    """These two are set only where the column differs from its table."""
    former_names: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The level that another label stands for, since it was renamed, merged or matched."""
    unit: str = ""
    """That stood in the cells, such as kg or $."""


@dataclass(frozen=True)
class Conventions:
    """None where the table has nothing to tell."""

    decimal: str | None = None
    date_order: str | None = None
    na_is_missing: bool | None = None
    missing: tuple[str, ...] = ()
    """These two are the reading options that the user chose; the table's cells show the rest."""
    columns: Mapping[str, ColumnConventions] = field(default_factory=dict)

    def of(self, name: str) -> ColumnConventions:
        return self.columns.get(name, ColumnConventions())

    def with_column(self, name: str, **changes: Any) -> Conventions:
        columns = {**self.columns, name: replace(self.of(name), **changes)}
        return replace(self, columns={key: own for key, own in columns.items() if own != ColumnConventions()})

    def with_column_renamed(self, old: str, new: str) -> Conventions:
        """Returns these under a column's new name. Renaming it back forgets the names in between."""
        names = self.of(old).former_names
        moved = replace(self, columns={new if key == old else key: own for key, own in self.columns.items()})
        return moved.with_column(
            new, former_names=names[: names.index(new)] if new in names else (*names, old)
        )

    def with_aliases(self, name: str, levels: Mapping[str, str]) -> Conventions:
        """Returns these with each key of `levels`, and what stood for that key, standing for its value."""
        aliases = {label: levels.get(level, level) for label, level in self.of(name).aliases.items()}
        aliases |= levels
        return self.with_column(name, aliases={a: level for a, level in aliases.items() if a != level})
