"""JSON records and JSON Lines as an Arrow table."""

import json
import re
from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.tables.formats.typed import Table, array_of

SPACE = re.compile(r"(?:\s+|(?://|#|```).*|/\*(?s:.*?)\*/)*+")
"""What may stand around the values: also comments, and the fence of a copied block of code."""
OPENING = re.compile(SPACE.pattern + r'(\[\s*)?\{\s*"')
NOT_A_TABLE = 'This JSON is not a table. It must be a list of records, such as [{"x": 1, "class": "a"}].'
Columns = dict[str, list[Any]]


def is_json(start: bytes) -> bool:
    return OPENING.match(start.decode(json.detect_encoding(start), "ignore")) is not None


def json_table(content: bytes, encoding: str | None, progress: Progress) -> Table:
    import pyarrow as pa

    encoding = encoding or json.detect_encoding(content)
    try:
        values = [*_values(content.decode(encoding).removeprefix("\ufeff"), progress)]
        columns = _columns(values if len(values) > 1 else values[0], progress)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(
            f"The JSON is damaged on line {error.lineno}, at character {error.colno}: {cause}."
        ) from error
    except (UnicodeError, LookupError) as error:
        raise InputError(f"The JSON is not {encoding} text. Choose another encoding.") from error
    except RecursionError as error:
        raise InputError(NOT_A_TABLE) from error
    arrays = []
    for cells in columns.values():
        progress(0)
        arrays.append(array_of(cells))
    return pa.Table.from_arrays(arrays, [name.encode(errors="replace").decode() for name in columns])


def _values(text: str, progress: Progress) -> Iterator[Any]:
    """The one value of a JSON file, or each line's."""
    records = count()

    def watched(record: dict[str, Any]) -> dict[str, Any]:
        if next(records) % 1000 == 0:
            progress(0)
        return record

    decoder, end = json.JSONDecoder(object_hook=watched), 0
    while (start := SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        value, end = decoder.raw_decode(text, start)
        yield value


def records_table(records: list[Any]) -> Table:
    import pyarrow as pa

    return pa.table({name: array_of(cells) for name, cells in _columns(records, no_progress).items()})


def _columns(value: Any, progress: Progress) -> Columns:
    if _are_records(value):
        names = dict.fromkeys(chain.from_iterable(value))
        limits.check_shape(len(value), len(names))
        columns = {}
        for name in names:
            progress(0)
            columns[name] = [record.get(name) for record in value]
        return columns
    if not isinstance(value, dict):
        raise InputError(NOT_A_TABLE)
    parts = [*value.values()]
    if len(lists := [*filter(_are_records, parts)]) == 1:
        return _columns(lists[0], progress)  # as a web service wraps them
    if _is_split(value):
        return _columns(
            [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]], progress
        )
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return value
    if _are_records(parts) and all(part.keys() == parts[0].keys() for part in parts):
        if all(key.isdecimal() for key in parts[0]):  # as pandas writes by default
            return {name: [part[row] for row in parts[0]] for name, part in value.items()}
        if all(key.isdecimal() for key in value):
            return _columns(parts, progress)
    if any(isinstance(part, list | dict) for part in parts):
        raise InputError(NOT_A_TABLE)
    return _columns([value], progress)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and {*map(type, value)} == {dict}


def _is_split(value: dict[str, Any]) -> bool:
    """Whether it has the names in `columns`, and a list for each row in `data`."""
    names, rows = value.get("columns"), value.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)):
        return False
    return all(isinstance(row, list) and len(row) == len(names) for row in rows)
