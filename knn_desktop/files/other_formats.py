"""Refusals that say what a file is, for well-known formats that are not read as tables."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from zipfile import ZipFile

from knn_desktop.engine.errors import InputError
from knn_desktop.files.separator import is_evenly_cut
from knn_desktop.files.text import Text

SIGNATURE_BYTES = 64
LARGEST_TOML = 1_000_000
SAVE = "Save it as CSV or as an Excel workbook."
EXAMPLE = "This is an example, not a table. Open it in the window, with Examples > Open an Example File."

COMPRESSED = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
DOCUMENTS = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP",
    "a PDF document": rb"%PDF-",
}
DATA_FILES = {
    "a Parquet file": rb"PAR1[\x00-\x08\x15]",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1\0",
    "an SQLite database": rb"SQLite format 3\0",
    "an Access database": rb"....Standard (Jet|ACE) DB",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
}
TEXTS = {
    "JSON": r'\s*(\[\s*)?\{\s*"|\s*\[\s*\[(?!\w+\]\]\s*\w+ *=)',
    "a web page or XML": r"(?i)\s*<(\?xml|!doctype|html|table|svg)",
    "a formatted document": r"%PDF-|\{\\rtf|\\documentclass",
}
SOURCE_SUFFIXES = {
    **dict.fromkeys((".py", ".r", ".m", ".js", ".sh", ".sql"), "a program's source"),
    **dict.fromkeys((".yaml", ".yml", ".ini", ".cfg"), "a file of settings"),
    ".toml": "a TOML file",
}
PACKAGES = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers, Pages or Keynote document",
}


def refuse_binary(start: bytes) -> None:
    """Raises if a file's first bytes are those of another format."""
    if start.startswith(COMPRESSED):
        raise InputError("The file is compressed. Unpack it, and open the table inside.")
    for name, signature in DOCUMENTS.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"This is {name}, a binary file and not a table.")
    for name, signature in DATA_FILES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"This is {name}, a binary format that is not read. {SAVE}")


def refuse_archive(archive: ZipFile) -> None:
    """Raises unless the zip file is a workbook."""
    names = archive.namelist()
    name = next((name for member, name in PACKAGES.items() if member in names), None)
    if "mimetype" in names and "content.xml" in names:
        with archive.open("mimetype") as member:
            name = None if b"spreadsheet" in member.read(100) else "an OpenDocument text, slide or drawing"
    if name:
        raise InputError(f"This is {name}, not a workbook. Copy its table, and paste it or save it as CSV.")
    if not any(name.startswith(("xl/", "xl\\", "content.xml")) for name in names):
        raise InputError("This is a zip archive, not a workbook. Unpack it, and open the table inside.")


def refuse_text(text: Text, lines: Sequence[str], suffix: str) -> None:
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
