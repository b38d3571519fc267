"""Bytes to lines."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.files.wording import quoted

PIECE_BYTES = 2**20
LONGEST_LINE = 16 * PIECE_BYTES

Opener = Callable[[], BinaryIO]


class Lines:
    """One pass over a text, with its line ends kept."""

    def __init__(self, file: BinaryIO, size: int, encoding: str) -> None:
        self._bytes, self._size = file, size
        self._file = io.TextIOWrapper(file, encoding, newline="")
        self.count = 0

    @property
    def done(self) -> float:
        return self._bytes.tell() / max(self._size, 1)

    def take(self, count: int) -> list[str]:
        lines: list[str] = []
        try:
            lines.extend(islice(self._file, count))
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line = self.count + len(lines) + before.count(b"\n") + 1
            cure = "Choose another encoding, or save the file as UTF-8."
            raise InputError(f"Line {line} is not {self._file.encoding} text. {cure}") from error
        if lines and not self.count:
            lines[0] = lines[0].removeprefix("\ufeff")
        self.count += len(lines)
        return lines

    def __iter__(self) -> Iterator[str]:
        while line := self.take(1):
            yield line[0]

    def __enter__(self) -> "Lines":
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()


@dataclass(frozen=True)
class Text:
    opener: Opener
    size: int
    encoding: str
    line_count: int

    def lines(self) -> Lines:
        return Lines(self.opener(), self.size, self.encoding)

    def first_lines(self) -> list[str]:
        """Enough of the top to tell how the text is laid out."""
        found: list[str] = []
        letters = 0
        with self.lines() as lines:
            for line in lines:
                if line.strip():
                    found.append(line)
                    letters += len(line)
                if len(found) >= (20 if letters > 30_000 else 300):
                    break
        return found


def open_text(opener: Opener, size: int, encoding: str | None, progress: Progress) -> Text:
    if not size:
        raise InputError("It is empty.")
    telling, line_count = _survey(opener, progress)
    return Text(opener, size, _checked(encoding) if encoding else _detect(telling), line_count)


def _survey(opener: Opener, progress: Progress) -> tuple[bytes, int]:
    """The first piece with anything but ASCII in it, so that no file is held whole; and the line count."""
    telling, count, unbroken = b"", 0, 0
    with opener() as file:
        while piece := file.read(PIECE_BYTES) + file.readline(PIECE_BYTES):
            progress(0)
            if not telling or (not piece.isascii() and telling.isascii()):
                telling = piece
            breaks = piece.count(b"\n") or piece.count(b"\r")
            count += breaks
            unbroken = 0 if breaks else unbroken + len(piece)
            if unbroken > LONGEST_LINE:
                raise InputError(f"Line {count + 1} is past the limit of 16 MiB. This is not a table.")
    return telling, count


def _detect(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, max_bytes=len(data), prefer_superset=not data.isascii(), encoding_era=era)
    encoding = found["encoding"]
    if encoding is None:
        raise InputError("This is a binary file, not a table. Save it as CSV or as an Excel workbook.")
    return _checked(encoding)


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {quoted(encoding)}. Try utf-8 or cp1252.") from error
