"""From an Arrow table to a TextGrid. Every source that stores typed columns comes through here."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from knn_desktop.engine.data.column import spell_duration
from knn_desktop.engine.data.labels import tidy
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.grid import DeclaredColumn, RowBlock, TextGrid, TypedColumn
from knn_desktop.wording import Mentions, all_quoted

Table = Any
"""A `pyarrow.Table`."""
Array = Any
"""A `pyarrow.Array`."""
UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
ROW_NAMES = "row names"
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
BLOCK_CELLS = 20_000
LARGEST_EXACT = 2**53


def array_of(values: Any) -> Array:
    """Returns Python values as an array of their one type; or as text, if they have several."""
    import pyarrow as pa

    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return arrow.to_strings("" if value is None else str(value) for value in values)


def typed_grid(table: Table, options: ReadOptions, kinds: Mapping[str, str | None] | None = None) -> TextGrid:
    """Returns the table's columns, declared by their types. `kinds` overrules that; None is a guess."""
    limits.check_shape(table.num_rows, table.num_columns)
    table, declared, columns, skipped = table.slice(0, options.most_rows), [], [], []
    for name, array in _named_arrays(table):
        if (column := _typed_column(array)) is None:
            skipped.append(name)
            continue
        own = _declared(name, array, column)
        declared.append(replace(own, kind=(kinds or {}).get(name, own.kind)))
        columns.append(column)
    if not columns:
        raise InputError("It has no column of numbers, dates, categories or text.")
    limits.check_shape(table.num_rows, len(columns))
    if all(column.is_text for column in columns):
        declared = [
            replace(c, kind=None) if c.kind == "nominal" else c for c in declared
        ]  # a CSV, cell by cell
    note = f"Skipped, as lists or binary data: {all_quoted(skipped)}.".replace("{", "{{").replace("}", "}}")
    # The layout looks at the first blocks several times.
    block = lru_cache(4)(partial(_block, columns))
    height = max(64, BLOCK_CELLS // len(columns))
    return TextGrid(
        lambda: (block(start, height) for start in range(0, table.num_rows, height)),
        replace(options, sheet=None, separator=None, encoding=None),
        declared=tuple(declared),
        notes={note: Mentions()} if skipped else {},
        typed=tuple(columns),
    )


def _named_arrays(table: Table) -> Iterator[tuple[str, Array]]:
    """The columns, with pandas' index first as in its CSV files, and without a mere numbering of the rows."""
    import pyarrow as pa

    index = json.loads((table.schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", [])
    for name, column in sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda c: c[0] not in index
    ):
        if not UNNAMED_INDEX.fullmatch(name):
            yield from _flattened(name, column)
        elif not pa.types.is_integer(column.type):
            yield from _flattened(ROW_NAMES, column)


def _flattened(name: str, column: Any) -> Iterator[tuple[str, Array]]:
    """The column in one piece; or each of its fields, as `name.field`."""
    import pyarrow as pa

    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        yield from _flattened(name, pa.chunked_array([c.storage for c in column.chunks], kind.storage_type))
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, column.flatten(), strict=True):
            yield from _flattened(f"{name}.{field.name}", part)
    else:
        yield name, column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _typed_column(array: Array) -> TypedColumn | None:
    """Returns the array with its values and spelling; None for cells that are neither values nor texts."""
    import pyarrow as pa

    types, kind = pa.types, array.type
    if types.is_dictionary(kind):
        levels = _typed_column(array.dictionary)
        return levels and TypedColumn(array.indices, partial(_spelled_codes, levels.spell(levels.cells)))
    if (
        types.is_string(kind)
        or types.is_large_string(kind)
        or types.is_string_view(kind)
        or types.is_null(kind)
    ):
        return TypedColumn(array.cast(pa.string()), _spelled, is_text=True)
    if types.is_boolean(kind):
        return TypedColumn(
            array.cast(pa.int8()), partial(_spelled_codes, arrow.to_strings(["False", "True"]))
        )
    if types.is_decimal(kind) or types.is_float32(kind) or types.is_float16(kind):
        # Through its digits, a single-precision 5.1 is the 5.1 of a CSV, and not 5.099999904.
        array = array.cast(pa.string()).cast(pa.float64())
    if types.is_floating(array.type) or types.is_integer(kind):
        numbers = _floats(array)
        is_rounded = types.is_integer(kind) and np.fmax.reduce(np.abs(numbers), initial=0) >= LARGEST_EXACT
        if is_rounded:
            return TypedColumn(array, _spelled)
        return TypedColumn(arrow.from_numpy(numbers), _spelled_numbers, "numeric", numbers)
    if types.is_timestamp(kind) or types.is_date(kind):
        moments = array.cast(pa.timestamp("us"), safe=getattr(kind, "unit", "") != "ns")  # in UTC
        return TypedColumn(moments, _spelled_moments, "date", _floats(moments.cast(pa.int64())) / 86_400e6)
    if types.is_duration(kind) or types.is_time(kind):
        seconds = _floats(array.cast(f"int{kind.bit_width}")) / TICKS_PER_SECOND[kind.unit]
        return TypedColumn(arrow.from_numpy(seconds), _spelled_seconds, "duration", seconds)
    return None


def _declared(name: str, array: Array, column: TypedColumn) -> DeclaredColumn:
    """Returns what the type declares. It leaves whole numbers and texts open, to be guessed."""
    import pyarrow as pa

    if name == ROW_NAMES:
        return DeclaredColumn(name, "id")
    if pa.types.is_dictionary(array.type):
        levels = column.spell(arrow.from_numpy(np.arange(len(array.dictionary)))).to_pylist()
        kind = "ordinal" if array.type.ordered else "nominal"
        return DeclaredColumn(name, kind, tuple(filter(None, dict.fromkeys(map(tidy, levels)))))
    return DeclaredColumn(name, "nominal" if column.is_text and _are_digits(column.cells) else None)


def _are_digits(texts: Array) -> bool:
    """Whether numbers were stored as text, as codes are. With any gap spelled out, nobody chose that."""
    known = texts.drop_null()
    return len(known) > 0 and all(arrow.matches(some, r"^\d+$").all() for some in (known[:50], known))


def _floats(array: Array) -> Floats:
    """A copy, with NaN for null."""
    floats = array.cast("float64", safe=False)
    if floats.null_count:
        floats = floats.fill_null(arrow.from_numpy(np.array([np.nan]))[0])
    return arrow.to_numpy(floats, float) + 0.0


def _spelled(array: Array) -> arrow.Strings:
    texts = array.cast("string")
    return texts.fill_null(arrow.to_strings([""])[0]) if texts.null_count else texts


def _spelled_codes(levels: arrow.Strings, codes: Array) -> arrow.Strings:
    return _spelled(levels.take(codes))


def _spelled_numbers(array: Array) -> arrow.Strings:
    texts = arrow.compute("replace_substring", _spelled(array), "nan", "")
    if b"e+" not in arrow.joined(texts):
        return texts
    # Arrow gives even an eleven-digit id an exponent.
    return arrow.to_strings(repr(float(t)).removesuffix(".0") if "e+" in t else t for t in texts.to_pylist())


def _spelled_moments(array: Array) -> arrow.Strings:
    return arrow.compute("replace_substring_regex", _spelled(array), r"( 00:00:00)?\.0{6}$", "")


def _spelled_seconds(array: Array) -> arrow.Strings:
    return arrow.to_strings(spell_duration(each) if each == each else "" for each in array.to_pylist())


def _block(columns: Sequence[TypedColumn], start: int, height: int) -> RowBlock:
    texts = [column.spell(column.cells.slice(start, height)) for column in columns]
    count, total = len(texts[0]), len(columns[0].cells)
    rows, widths = np.arange(count), np.full(count, len(columns))
    return RowBlock(arrow.concatenate(texts), rows, count, widths, rows + start + 1, (start + count) / total)
