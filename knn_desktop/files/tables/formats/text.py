"""Decodes a file, and reads it in whole lines."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import numpy as np

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ENCODINGS, Switch
from knn_desktop.wording import quoted

PIECE_BYTES = 2**20
LONGEST_LINE = 16 * PIECE_BYTES
PIECE_CHARACTERS = 2**20
WESTERN = "cp1252"

Opener = Callable[[], BinaryIO]


class Lines:
    """One pass over a text, with its line ends kept."""

    def __init__(self, file: BinaryIO, size: int, encoding: str) -> None:
        self._bytes, self._size = file, size
        self._file = io.TextIOWrapper(file, encoding, newline="")
        self._mark = "\ufeff"
        self.count = 0
        """Of the lines that were taken one by one."""

    @property
    def done(self) -> float:
        return self._bytes.tell() / max(self._size, 1)

    def pieces(self) -> Iterator[str]:
        """The text in pieces of whole lines: several, even of a very wide table."""
        characters = PIECE_CHARACTERS
        while piece := self._take(characters):
            yield piece
            characters = max(PIECE_CHARACTERS, 16 * piece.find("\n", 0, PIECE_CHARACTERS))

    def __iter__(self) -> Iterator[str]:
        while line := self._take(0):
            self.count += 1
            yield line

    def _take(self, characters: int) -> str:
        """The next characters, and the rest of their last line."""
        try:
            text = self._file.read(characters) + self._file.readline()
        except UnicodeError as error:
            advice = "Choose another encoding, or save the file as UTF-8."
            raise InputError(
                f"Line {self._bad_line()} is not {self._file.encoding} text. {advice}"
            ) from error
        text, self._mark = text.removeprefix(self._mark), ""
        return text

    def _bad_line(self) -> int:
        self._file.seek(0)
        line = 1
        try:
            for _ in self._file:
                line += 1
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
        return line


@dataclass(frozen=True)
class Text:
    opener: Opener
    size: int
    encoding: str
    line_count: int

    @contextmanager
    def lines(self) -> Iterator[Lines]:
        with self.opener() as file:
            yield Lines(file, self.size, self.encoding)

    def first_lines(self) -> list[str]:
        """The first lines that are not blank: enough to tell how the text is laid out."""
        found: list[str] = []
        characters = 0
        with self.lines() as lines:
            for line in lines:
                if line.strip():
                    found.append(line)
                    characters += len(line)
                if len(found) >= (3 if characters > 4 * PIECE_BYTES else 20 if characters > 30_000 else 300):
                    break
        return found


def split_lines(piece: str) -> list[str]:
    """The lines, with their ends. `str.splitlines` would also cut at form feeds and the like."""
    return io.StringIO(piece, newline="").readlines()


def open_text(opener: Opener, size: int, encoding: str | None, progress: Progress) -> Text:
    if not size:
        raise InputError("It is empty.")
    sample, line_count = _scan(opener, progress)
    return Text(opener, size, _checked(encoding) if encoding else _detect(sample), line_count)


def _scan(opener: Opener, progress: Progress) -> tuple[bytes, int]:
    """The first piece with anything but ASCII in it, so that no file is held whole; and the line count."""
    sample, count, unbroken = b"", 0, 0
    with opener() as file:
        while piece := file.read(PIECE_BYTES) + file.readline(PIECE_BYTES):
            progress(0)
            if not sample or (not piece.isascii() and sample.isascii()):
                sample = piece
            breaks = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) or piece.count(b"\r")
            count += breaks
            unbroken = 0 if breaks else unbroken + len(piece)
            if unbroken > LONGEST_LINE:
                raise InputError(f"Line {count + 1} is past the limit of 16 MiB. This is not a table.")
    return sample, count


def _detect(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, max_bytes=len(data), prefer_superset=not data.isascii(), encoding_era=era)
    encoding = found["encoding"]
    if encoding is None:
        raise InputError("This is a binary file, not a table. Save it as CSV or as an Excel workbook.")
    return _checked(encoding)


def encoding_note(encoding: str | None, texts: Iterable[str]) -> tuple[str, list[Switch]]:
    """A note that shows what a guessed legacy encoding makes of a word, and a switch if Western differs."""
    if encoding is None or encoding.startswith(("utf", "ascii")):
        return "", []
    words = (word for text in texts if not text.isascii() for word in text.split(" ") if not word.isascii())
    some = [*islice(words, 1000)]
    if not some:
        return "", []
    pairs = [(word, word.encode(encoding, "replace").decode(WESTERN, "replace")) for word in some]
    word, western = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
    note = f"The encoding is guessed as {ENCODINGS.get(encoding, encoding)}, which gives {quoted(word)}"
    if word == western or any("\ufffd" in other for _, other in pairs):  # the second cannot be Western
        return f"{note}.", []
    note += f"; Western gives {quoted(western)}."
    return note, [Switch(note, "Read as Western", {"encoding": WESTERN})]


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {quoted(encoding)}. Try utf-8 or cp1252.") from error
