"""Unpacks the one table in a compressed file."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath
from typing import IO, Any, BinaryIO

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.wording import all_quoted

STREAMS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
PIECE_BYTES = 2**22
KEPT_BYTES = 2**28
"""Past this, the size is found before anything is kept, so that a refusal needs little memory."""
ENCRYPTED = 1


def unpacked_stream(file: BinaryIO, decompress: Callable[[BinaryIO], Any], progress: Progress) -> bytes:
    pieces, size = [], 0
    with decompress(file) as stream:
        for piece in _pieces(stream, progress):
            limits.FILE_BYTES.check(size := size + len(piece), "The unpacked file")
            if size <= KEPT_BYTES:
                pieces.append(piece)
        if size <= KEPT_BYTES:
            return b"".join(pieces)
        stream.seek(0)
        return b"".join(_pieces(stream, progress))


def _pieces(stream: IO[bytes], progress: Progress) -> Iterator[bytes]:
    while piece := stream.read(PIECE_BYTES):
        progress(0)
        yield piece


def unpacked_member(file: BinaryIO, suffixes: Collection[str], progress: Progress) -> tuple[str, bytes]:
    """Returns the name and content of a zip archive's table. `suffixes` tell it from the files beside it."""
    with zipfile.ZipFile(file) as archive:
        paths = {m: PurePosixPath(m.filename.lower()) for m in archive.infolist() if not m.is_dir()}
        files = [member for member, path in paths.items() if not path.name.startswith(".")]
        tables = [member for member in files if paths[member].suffix in suffixes]
        tables = [member for member in tables if paths[member].suffix != ".txt"] or tables or files
        if not tables:
            raise InputError("The zip archive is empty.")
        if len(tables) > 1:
            names = all_quoted([member.filename for member in tables])
            raise InputError(f"The zip archive holds {names}. Unpack it, and open one table.")
        (member,) = tables
        if member.flag_bits & ENCRYPTED:
            raise InputError("The zip archive has a password. Unpack it, and open the table inside.")
        limits.FILE_BYTES.check(member.file_size, "The unpacked file")
        with archive.open(member) as stream:
            return member.filename, b"".join(_pieces(stream, progress))
