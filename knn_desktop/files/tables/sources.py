"""Opens a file or pasted text by its content, and names the well-known formats that are not tables."""

import io
import re
import stat
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Canceled, Progress
from knn_desktop.files.options import ALIGNED, Pasted, ReadOptions, Source
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.files.tables.formats import arff, compressed, frames, json_records, workbook
from knn_desktop.files.tables.formats.aligned import aligned_blocks, choose_splitter
from knn_desktop.files.tables.formats.delimited import delimited_blocks
from knn_desktop.files.tables.formats.statistical import statistical_table
from knn_desktop.files.tables.formats.text import Opener, Text, open_text
from knn_desktop.files.tables.formats.typed import typed_grid
from knn_desktop.files.tables.grid import TextGrid
from knn_desktop.files.tables.layout.separator import guess_separator, is_evenly_cut
from knn_desktop.wording import truncated

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".arff", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".parquet", ".pq", ".feather", ".arrow", ".json", ".jsonl", ".ndjson"),
    *(".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
)
SUFFIXES = (*TABLE_SUFFIXES, *compressed.SUFFIXES)
"""For file dialogs. Reading goes by a file's content."""
SIGNATURE_BYTES = 512
LONGEST_CAUSE = 100
LARGEST_TOML = 1_000_000
SAVE = "Save it as CSV or as an Excel workbook."
EXAMPLE = "This is an example, not a table. Open it in the window, with Examples > Open a Lesson File."

COLUMNAR_FILES = (
    ("Parquet", rb"PAR1[\x00-\x08\x15]", frames.parquet_table),
    ("Feather", rb"ARROW1\0|FEA1\0|\xff{4}...\0", frames.feather_table),
)
STATISTICAL_FILES = (
    ("SPSS", rb"\$FL[23]@", "read_sav"),
    ("SPSS", rb".{40}ASCII SPSS PORT FILE", "read_por"),
    ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta"),
    ("SAS", rb"\0{12}\xc2\xea\x81\x60", "read_sas7bdat"),
    ("SAS", rb"HEADER RECORD\*{7}", "read_xport"),
)
"""Each format's name, its first bytes, and what reads it."""
COMPRESSED = (*compressed.STREAMS, b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
DOCUMENTS = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP",
    "a PDF document": rb"%PDF-",
}
DATA_FILES = {
    "an SQLite database": rb"SQLite format 3\0",
    "an Access database": rb"....Standard (Jet|ACE) DB",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0",
    "a SAS catalog of value labels": rb"\0{12}\xc2\xea\x81\x63",
    "a tar archive": rb".{257}ustar[\0 ][0 ][0\0]",
}
TEXTS = {
    "JSON without named fields": r"\s*\[\s*\[(?!\w+\]\]\s*\w+ *=)",
    "a web page or XML": r"(?i)\s*<(\?xml|!doctype|html|table|svg)",
    "a formatted document": r"%PDF-|\{\\rtf|\\documentclass",
}
SOURCE_SUFFIXES = {
    **dict.fromkeys((".py", ".r", ".m", ".js", ".sh", ".sql"), "a program's source"),
    **dict.fromkeys((".yaml", ".yml", ".ini", ".cfg"), "a file of settings"),
    ".toml": "a TOML file",
}


def open_grid(source: Source, options: ReadOptions, progress: Progress) -> TextGrid:
    if isinstance(source, Pasted):
        opener, size = _in_memory(source.text.encode("utf-8", "replace"))
        grid = _text_grid(open_text(opener, size, "utf-8", progress), options)
        return replace(grid, options=replace(grid.options, encoding=None))
    path = Path(source)
    opener, size = _open_path(path)
    if path.suffix.lower() == LESSON_SUFFIX:
        raise InputError(EXAMPLE)
    limits.FILE_BYTES.check(size, "The file")
    with opener() as file:
        unpacked = _unpacked(file, path, progress)
    if unpacked:
        path, (opener, size) = path.parent / Path(unpacked[0]).name, _in_memory(unpacked[1])
    with opener() as file:
        if whole := _binary_grid(file, path, options, progress):
            return whole
    return _text_grid(open_text(opener, size, options.encoding, progress), options, path.suffix)


def frame_grid(frame: Any, options: ReadOptions) -> TextGrid:
    import pyarrow as pa

    try:
        return typed_grid(frames.frame_table(frame), options)
    except pa.ArrowException as error:
        raise InputError(f"{str(error).splitlines()[0].rstrip('.')}.") from error


def _first_bytes(file: BinaryIO) -> bytes:
    start = file.read(SIGNATURE_BYTES)
    file.seek(0)
    return start


def _unpacked(file: BinaryIO, path: Path, progress: Progress) -> tuple[str, bytes] | None:
    """The name and content of the table inside, if the file is compressed."""
    start = _first_bytes(file)
    for signature, decompress in compressed.STREAMS.items():
        if start.startswith(signature):
            with _refusing_damage("compressed"):
                return path.stem, compressed.unpacked_stream(file, decompress, progress)
    if start.startswith(workbook.ZIP):
        with _refusing_damage("workbook or zip"):
            if workbook.is_plain_archive(file):
                return compressed.unpacked_member(file, TABLE_SUFFIXES, progress)
    return None


def _binary_grid(file: BinaryIO, path: Path, options: ReadOptions, progress: Progress) -> TextGrid | None:
    """The grid of any format but lines of text."""
    start = _first_bytes(file)
    if start.startswith(workbook.SIGNATURES):
        return workbook.workbook_grid(file, options, progress)
    for name, signature, read_columns in COLUMNAR_FILES:
        if re.match(signature, start, re.DOTALL):
            with _refusing_damage(name):
                return typed_grid(read_columns(file, progress), options)
    for name, signature, reader in STATISTICAL_FILES:
        if re.match(signature, start, re.DOTALL):
            with _refusing_damage(name):
                table, kinds = statistical_table(reader, file, path, options, progress)
                return typed_grid(table, options, kinds)
    _refuse_binary(start)
    if json_records.is_json(start):
        # JSON declares no columns, and many programs put their numbers in quotes.
        table = json_records.json_table(file.read(), options.encoding, progress)
        return typed_grid(table, options, dict.fromkeys(table.column_names))
    return None


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    """Turns whatever a library raises into one line with its cause."""
    try:
        yield
    except Exception as error:
        # Arrow's own kind of MemoryError is how a damaged length shows.
        if isinstance(error, InputError | Canceled) or type(error) is MemoryError:
            raise
        cause = truncated(
            " ".join(re.findall(r"[!-~]+", str(error))).partition(". ")[0].rstrip(".") or "unreadable",
            LONGEST_CAUSE,
        )
        raise InputError(
            f"This {name} file is damaged or cut short ({cause}). Save or fetch it again."
        ) from error


def _open_path(path: Path) -> tuple[Opener, int]:
    facts = path.stat()
    if stat.S_ISDIR(facts.st_mode):
        raise InputError("This is a folder. Choose a file in it.")
    if stat.S_ISFIFO(facts.st_mode):
        # A pipe can be read only once.
        with path.open("rb") as pipe:
            return _in_memory(pipe.read(limits.FILE_BYTES.most + 1))
    if not stat.S_ISREG(facts.st_mode):
        raise InputError("This is a device, not a file.")
    return lambda: path.open("rb"), facts.st_size


def _in_memory(data: bytes) -> tuple[Opener, int]:
    return lambda: io.BytesIO(data), len(data)


def _text_grid(text: Text, options: ReadOptions, suffix: str = "") -> TextGrid:
    lines = text.first_lines()
    if not lines:
        raise InputError("It is empty.")
    _refuse_text(text, lines, suffix)
    options = replace(options, encoding=text.encoding)
    if arff.is_arff(text):
        return arff.arff_grid(text, options)
    separator = options.separator or guess_separator(lines)
    options = replace(options, separator=separator)
    if separator == ALIGNED:
        cut = choose_splitter(lines)
        return TextGrid(lambda: aligned_blocks(text, cut), options, line_count=text.line_count)
    return TextGrid(lambda: delimited_blocks(text, separator), options, line_count=text.line_count)


def _refuse_binary(start: bytes) -> None:
    """Raises if a file's first bytes are those of another format."""
    if start.startswith(COMPRESSED):
        raise InputError("The file is compressed. Unpack it, and open the table inside.")
    for name, signature in DOCUMENTS.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"This is {name}, a binary file and not a table.")
    for name, signature in DATA_FILES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"This is {name}, a binary format that is not read. {SAVE}")


def _refuse_text(text: Text, lines: Sequence[str], suffix: str) -> None:
    """Raises if the text, whose first `lines` these are, is in another format."""
    opening = "".join(lines[:3])
    if opening.startswith("version https://git-lfs."):
        raise InputError("This is a Git LFS pointer, not the table itself. Fetch that with “git lfs pull”.")
    for name, pattern in TEXTS.items():
        if re.match(pattern, opening):
            raise InputError(f"This is {name}, not a table. {SAVE}")
    if keys := _toml_keys(text, lines):
        is_example = "page" in keys or {"title", "text"} <= keys
        raise InputError(EXAMPLE if is_example else "This is a TOML file, not a table.")
    if suffix.lower() in SOURCE_SUFFIXES and not is_evenly_cut(lines):
        raise InputError(f"This is {SOURCE_SUFFIXES[suffix.lower()]}, not a table.")


def _toml_keys(text: Text, lines: Sequence[str]) -> set[str]:
    """The top-level keys, if the whole text is TOML. Many tables only begin with such lines."""
    if text.size <= LARGEST_TOML and any(re.match(r"[\w.-]+\s*=", line) for line in lines):
        with text.lines() as whole, suppress(ValueError, RecursionError):
            return set(tomllib.loads("".join(whole)))
    return set()
