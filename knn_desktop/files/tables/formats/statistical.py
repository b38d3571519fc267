"""SPSS, Stata and SAS files as Arrow tables, with value labels, missing codes and measurement levels."""

import io
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.formats.typed import Array, Table, array_of

TRANSPORT_RECORD = 80


class _WatchedFile(io.BytesIO):
    """Reports progress as the library reads, which is also the window's only turn to run meanwhile."""

    def __init__(self, content: bytes, progress: Progress) -> None:
        super().__init__(content)
        self._progress, self._reads = progress, 0

    def read(self, size: int | None = -1) -> bytes:
        self._reads += 1
        if self._reads % 100 == 0:
            self._progress(0)
        return super().read(size)


def statistical_table(
    reader: str, file: BinaryIO, path: Path, options: ReadOptions, progress: Progress
) -> tuple[Table, dict[str, str | None]]:
    """Returns the table, and the kinds that its types do not show. `reader` is a function of pyreadstat."""
    import pyarrow as pa

    content = file.read()
    if reader == "read_xport" and len(content) % TRANSPORT_RECORD:
        raise EOFError("It ends within a record")  # the library would give the rows so far
    more = {"encoding": options.encoding} if options.encoding and reader != "read_por" else {}
    facts = _read(reader, content, progress, metadataonly=True, **more)[1]
    limits.check_shape(facts.number_rows or 0, facts.number_columns)
    # The library makes a gap of each declared missing code.
    columns, facts = _read(reader, content, progress, row_limit=options.most_rows or 0, **more)
    labels = (
        _catalog_labels(path, facts, progress) if reader == "read_sas7bdat" else facts.variable_value_labels
    )
    arrays, kinds = {}, dict[str, str | None]()
    for name in facts.column_names:
        progress(0)
        array = array_of(columns.pop(name))
        if facts.readstat_variable_types[name] == "float" and pa.types.is_floating(array.type):
            array = array.cast(pa.float32())
        measure = facts.variable_measure.get(name)
        arrays[name] = array = _with_labels(array, labels.get(name, {}), measure)
        if measure in ("scale", "nominal") and pa.types.is_floating(array.type):
            # SPSS calls any number a scale until it is told otherwise, even a flag.
            is_flag = {*array.unique()[:4].to_pylist()} <= {0, 1, None}
            kinds[name] = None if is_flag else "numeric" if measure == "scale" else "nominal"
    return pa.table(arrays), kinds


def _read(
    reader: str, content: bytes, progress: Progress, **options: Any
) -> tuple[dict[str, list[Any]], Any]:
    import pyreadstat

    try:
        with warnings.catch_warnings(action="ignore"):
            return getattr(pyreadstat, reader)(
                _WatchedFile(content, progress), output_format="dict", **options
            )
    finally:
        progress(0)  # the library takes a cancellation for a fault of the file


def _catalog_labels(path: Path, facts: Any, progress: Progress) -> dict[str, Mapping[Any, str]]:
    """Returns SAS's value labels, which it keeps in a second file, named as the table or `formats`."""
    for catalog in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if facts.variable_to_label and catalog.is_file():
            formats = _read("read_sas7bcat", catalog.read_bytes(), progress)[1].value_labels
            return {name: formats.get(used, {}) for name, used in facts.variable_to_label.items()}
    return {}


def _with_labels(array: Array, labels: Mapping[Any, str], measure: str | None) -> Array:
    """The column as categories in the order of their codes, if its level or its labels say so."""
    import pyarrow as pa

    if pa.types.is_temporal(array.type) or not (labels or measure == "ordinal"):
        return array
    is_text = pa.types.is_string(array.type)
    codes = sorted({*array.unique().to_pylist()} - {None, ""})
    is_labeled = all(code in labels for code in codes)
    if not codes or not (is_labeled or is_text or measure in ("nominal", "ordinal")):
        return array  # such as ages, with a label for 99 alone
    if measure == "scale" and not is_text and len({*np.diff(codes)}) > 1:
        return array  # as levels, the codes would lose their spacing
    is_ordered = measure == "ordinal" or (measure == "scale" and len(codes) > 2)
    if is_ordered and not is_text:
        # A level that nobody chose still stands between its neighbors.
        codes = sorted({*codes, *(c for c in labels if not isinstance(c, str) and codes[0] < c < codes[-1])})
    spelled = [code if is_text else f"{code:.15g}" for code in codes]
    names = [labels.get(code, "").strip() or text for code, text in zip(codes, spelled, strict=True)]
    uses = Counter(names)
    levels = [
        name if uses[name] == 1 else f"{name} ({text})" for name, text in zip(names, spelled, strict=True)
    ]
    indices = arrow.compute("index_in", array, pa.array(codes).cast(array.type))
    return pa.DictionaryArray.from_arrays(indices, levels, ordered=is_ordered)
