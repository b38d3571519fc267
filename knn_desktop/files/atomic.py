"""Saving that never leaves half a file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from knn_desktop.engine.errors import InputError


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
