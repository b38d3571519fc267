"""Saving that never leaves half a file, under a name that every system allows."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from knn_desktop.engine.runtime.errors import InputError

Stamp = tuple[int, int] | None
DEVICE_NAME = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
"""Windows reserves these, with any ending."""
NAME_HEAD, NAME_TAIL = 80, 40
"""The bytes kept of a long name. That leaves room for its folder in the 260 characters of a Windows path."""


def legal_name(name: str) -> str:
    """A file name like this one that Windows, macOS and Linux all accept, and that none hides."""
    name = re.sub(r'[?*"<>\ud800-\udfff]', "", name).replace(": ", " - ")
    name = re.sub(r"[\0-\x1f\x7f]+", " ", re.sub(r"[/\\:|]", "-", name))
    if len(raw := name.encode()) > NAME_HEAD + NAME_TAIL:
        # The tail tells a table's report from its predictions, and holds the ending.
        name = (raw[: NAME_HEAD - 1] + b"~" + raw[-NAME_TAIL:]).decode(errors="ignore")
    stem, ending = re.fullmatch(r"(.*?)(\.\w+)?[. ]*", name).groups("")  # type: ignore[union-attr]
    name = (stem.strip(". ") or "Untitled") + ending
    return f"_{name}" if DEVICE_NAME.match(name) else name


def is_same_file(path: Path, other: Path) -> bool:
    """Whether the paths lead to one file, by any name or link."""
    with suppress(OSError):
        return path == other or path.samefile(other)
    return False


def stamp_of(path: Path) -> Stamp:
    """A value that changes whenever the file does; None if there is no file."""
    with suppress(OSError):
        facts = path.stat()
        return facts.st_mtime_ns, facts.st_size
    return None


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device cannot be replaced, and opening a folder names the mistake.
            with open(path, "wb") as file:
                yield file
        else:
            with _replacing(Path(os.path.realpath(path))) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write “{os.fspath(path)}”: {_cause(error)}.") from error


def _cause(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "its folder does not exist"
    if isinstance(error, PermissionError):
        return "it or its folder is read-only, or another program has it open. Choose another place"
    return error.strerror or str(error)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists():
        # Renaming would get past a read-only file, so ask for the right to write it.
        path.open("ab").close()
    temporary = path.with_name(f".knn-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(OSError):
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()
