"""The arrays and long lists of texts in a project's zip. They move in pieces, so no window stalls."""

import json
import math
from collections.abc import Sequence
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from knn_desktop.engine import limits
from knn_desktop.engine.errors import Progress
from knn_desktop.files.project_values import Damage
from knn_desktop.files.wording import quoted

BYTES_AT_ONCE = 2**20
TEXTS_PER_LINE = 2000
STORED_TYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}


def member(name: str, size: int) -> ZipInfo:
    """Undated, so that equal projects are equal files. Large members are not worth the time to compress."""
    info = ZipInfo(name)
    info.compress_type = ZIP_DEFLATED if size < BYTES_AT_ONCE // 16 else ZIP_STORED
    info.external_attr = 0o644 << 16
    return info


class Packer:
    def __init__(self) -> None:
        self._members: dict[str, np.ndarray | Sequence[str]] = {}

    def put_array(self, array: np.ndarray) -> str:
        return self._put(f"arrays/{len(self._members)}.npy", array)

    def put_texts(self, texts: Sequence[str]) -> str:
        return self._put(f"texts/{len(self._members)}.jsonl", texts)

    def _put(self, name: str, content: np.ndarray | Sequence[str]) -> str:
        self._members[name] = content
        return name

    def write(self, archive: ZipFile, progress: Progress) -> None:
        for place, (name, content) in enumerate(self._members.items()):
            progress(place / len(self._members))
            with archive.open(member(name, 8 * len(content)), "w") as file:
                if isinstance(content, np.ndarray):
                    array = np.ascontiguousarray(content, STORED_TYPES[content.dtype.kind])
                    npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(array))
                    file.write(array.reshape(-1).view(np.uint8).data)
                else:
                    for start in range(0, len(content), TEXTS_PER_LINE):
                        file.write(json.dumps(content[start : start + TEXTS_PER_LINE]).encode() + b"\n")


class Unpacker:
    def __init__(self, archive: ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._total = sum(info.file_size for info in archive.infolist())
        limits.FILE_BYTES.check(self._total, "Unpacked, the project")
        self._done = 0

    def _take(self, name: str) -> ZipInfo:
        try:
            info = self._archive.getinfo(name)
        except KeyError:
            raise Damage(f"its part {quoted(name)} is missing") from None
        self._progress(min(self._done / self._total, 1))
        self._done += info.file_size
        # A file could name one part many times.
        limits.FILE_BYTES.check(self._done, "Unpacked, the project")
        return info

    def array(self, name: str) -> np.ndarray:
        info = self._take(name)
        with self._archive.open(info) as file:
            npy.read_magic(file)
            shape, by_columns, dtype = npy.read_array_header_1_0(file)
            if dtype.str not in STORED_TYPES.values() or not shape:
                raise Damage(f"{quoted(name)} is not an array of plain numbers")
            if math.prod(shape) * dtype.itemsize != info.file_size - file.tell():
                raise Damage(f"{quoted(name)} is not as long as it says")
            array = np.empty(math.prod(shape), dtype)
            content = array.view(np.uint8).data
            for start in range(0, len(content), BYTES_AT_ONCE):
                content[start : start + BYTES_AT_ONCE] = file.read(BYTES_AT_ONCE)
        return array.reshape(shape, order="F" if by_columns else "C")

    def texts(self, name: str) -> tuple[str, ...]:
        texts: list[str] = []
        with self._archive.open(self._take(name)) as file:
            for some in map(json.loads, file):
                if not isinstance(some, list) or not set(map(type, some)) <= {str}:
                    raise Damage(f"{quoted(name)} is not a list of texts")
                texts += some
                limits.ROWS.check(len(texts))
        return tuple(texts)
