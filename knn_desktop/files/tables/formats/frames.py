"""Data frames, and the Parquet and Feather files that hold them, as Arrow tables."""

from typing import Any, BinaryIO

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.formats.typed import Array, Table, array_of


def frame_table(frame: Any, with_index: bool = True) -> Table:
    import pyarrow as pa

    if not hasattr(frame, "iloc"):
        return pa.table(frame)
    # Column by column, since pyarrow refuses a whole frame for one mixed column or one repeated name.
    limits.check_shape(*frame.shape)
    levels = [
        frame.index.get_level_values(level) for level in range(frame.index.nlevels if with_index else 0)
    ]
    index = [
        (f"__index_level_{n}__" if each.name is None else each.name, each) for n, each in enumerate(levels)
    ]
    named = [*index, *frame.items()]
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in named]
    return pa.Table.from_arrays([_pandas_array(cells) for _, cells in named], names)


def _pandas_array(cells: Any) -> Array:
    import pyarrow as pa

    if cells.dtype.name == "category":
        codes, levels = cells.array.codes, _pandas_array(cells.array.categories)
        levels = levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels
        return pa.DictionaryArray.from_arrays(
            codes, levels, mask=codes < 0, ordered=bool(cells.dtype.ordered)
        )
    if cells.dtype.name.startswith("period"):
        return pa.array(cells.array.to_timestamp().to_numpy())
    if cells.dtype.name.startswith("interval"):
        return arrow.to_strings(map(str, cells))
    return array_of(cells.to_numpy(object, na_value=None) if cells.dtype == object else cells)


def parquet_table(file: BinaryIO, progress: Progress) -> Table:
    import pyarrow as pa
    import pyarrow.parquet

    parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(file.read()), page_checksum_verification=True)
    facts, parts = parquet.metadata, []
    limits.check_shape(facts.num_rows, facts.num_columns)
    groups = range(facts.num_row_groups)
    limits.FILE_BYTES.check(sum(facts.row_group(n).total_byte_size for n in groups), "The unpacked table")
    for group in groups:
        progress(0)
        parts.append(parquet.read_row_group(group))
    return _checked(pa.concat_tables(parts) if parts else parquet.read())


def feather_table(file: BinaryIO, progress: Progress) -> Table:
    """Reads Feather, which is Arrow's file format, or Arrow's stream format."""
    import pyarrow as pa
    import pyarrow.feather

    content = file.read()
    if content.startswith(b"FEA1"):
        return _checked(pyarrow.feather.read_table(pa.BufferReader(content)))
    if content.startswith(b"ARROW1"):
        reader = pa.ipc.open_file(content)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        batches = reader = pa.ipc.open_stream(content)
    kept, size = [], 0
    for batch in batches:
        progress(0)
        kept.append(batch)
        batch.validate()
        limits.FILE_BYTES.check(size := size + batch.nbytes, "The unpacked table")
    return _checked(pa.Table.from_batches(kept, reader.schema))


def _checked(table: Table) -> Table:
    """Raises for damage that the readers let through, which would crash later."""
    table.validate(full=True)
    return table
