"""The .knn file: a zip of versioned JSON and plain arrays. docs/project-format.md describes it."""

import json
import math
import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from tokenize import TokenError
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.projects.checks import check_project
from knn_desktop.files.projects.schema import ARRAY_TYPES, CorruptProject, field_types, from_format_1
from knn_desktop.project import Project
from knn_desktop.wording import quoted

Saved = TypeVar("Saved")
FORMAT = 2
CONTENTS_BYTES = limits.Limit(2**28, "256 MiB of names and settings", "Keep fewer columns of text.")
BROKEN = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError, SyntaxError, TokenError)
"""What zipfile, json and numpy raise on mangled bytes."""
MOST_COMPRESSED_BYTES = 2**16
MOST_INLINE_TEXTS = 10_000
TEXTS_PER_LINE = 2000
STORED_TYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}
NOT_FINITE = ("inf", "-inf", "nan")


def write_project(project: Project, path: str | os.PathLike[str], progress: Progress = no_progress) -> None:
    write_archive(project, "project", check_project, path, progress)


def read_project(path: Path, progress: Progress = no_progress) -> Project:
    version, project = read_archive(Project, "project", check_project, path, progress)
    return from_format_1(project) if version == 1 else project


def write_archive(
    value: Saved, noun: str, check: Callable[[Saved], None], path: str | os.PathLike[str], progress: Progress
) -> None:
    """Saves a dataclass. `noun` names its JSON member, its key there, and the file in a refusal."""
    try:
        check(value)
    except CorruptProject as cause:
        raise InputError(f"Nothing was saved, since it could not be opened again: {cause}.") from cause
    writer = ArchiveWriter()
    contents = {"application": "kNN Desktop", "format": FORMAT, noun: writer.encoded(value)}
    text = json.dumps(contents, indent=1, allow_nan=False).encode()
    CONTENTS_BYTES.check(len(text), f"The {noun}")
    with atomic_write(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(_member(f"{noun}.json", 0), text)
        writer.write(archive, progress)
        # A file that could not be opened again must not take the place of one that can.
        limits.FILE_BYTES.check(sum(info.file_size for info in archive.infolist()), f"The {noun}")


def read_archive(
    kind: type[Saved], noun: str, check: Callable[[Saved], None], path: Path, progress: Progress
) -> tuple[int, Saved]:
    """Returns the format's number, and what `write_archive` saved."""
    limits.FILE_BYTES.check(path.stat().st_size, "The file")
    try:
        with ZipFile(path) as archive:
            reader = ArchiveReader(archive, progress)
            version, contents = _contents(archive, noun)
            value = reader.decoded(contents, kind, noun)
        check(value)
    except InputError:
        raise
    except CorruptProject as cause:
        raise InputError(f"The {noun} is damaged: {cause}.") from cause
    except BROKEN as error:
        raise InputError(f"The {noun} is damaged or incomplete, or this is not a {noun}.") from error
    return version, value


def _contents(archive: ZipFile, noun: str) -> tuple[int, object]:
    """The format's number, and what was saved as JSON values."""
    if (name := f"{noun}.json") not in archive.namelist():
        raise InputError(f"This is a zip file, but not a {noun}.")
    CONTENTS_BYTES.check(archive.getinfo(name).file_size, f"The {noun}")
    contents = json.loads(archive.read(name))
    version = contents.get("format") if isinstance(contents, dict) else None
    if type(version) is not int or version < 1:
        raise CorruptProject("it does not state its format")
    if version > FORMAT:
        raise InputError(
            f"The {noun} is in format {version}, from a newer version of kNN Desktop; "
            f"this one reads up to format {FORMAT}. Update to open it."
        )
    return version, contents.get(noun)


def _member(name: str, size: int) -> ZipInfo:
    """A zip entry with no date, so that equal projects are equal files. Large ones are not compressed."""
    info = ZipInfo(name)
    info.compress_type = ZIP_DEFLATED if size < MOST_COMPRESSED_BYTES else ZIP_STORED
    info.external_attr = 0o644 << 16
    return info


class ArchiveWriter:
    """Encodes values, and then writes the members that they name."""

    def __init__(self) -> None:
        self._members: dict[str, np.ndarray | Sequence[str]] = {}

    def encoded(self, value: Any) -> Any:
        """The value as JSON, in which a member's name stands for each array or long list of texts."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return self._add("arrays/{}.npy", value)
        if is_dataclass(value):
            return {field.name: self.encoded(getattr(value, field.name)) for field in fields(value)}
        if isinstance(value, Mapping):
            return {key: self.encoded(each) for key, each in value.items()}
        if isinstance(value, tuple | list):
            if len(value) > MOST_INLINE_TEXTS and isinstance(value[0], str):
                return self._add("texts/{}.jsonl", value)
            return [self.encoded(each) for each in value]
        raise TypeError(f"{type(value).__name__} is not among the types that a project saves")

    def _add(self, pattern: str, content: np.ndarray | Sequence[str]) -> str:
        name = pattern.format(len(self._members))
        self._members[name] = content
        return name

    def write(self, archive: ZipFile, progress: Progress) -> None:
        for index, (name, content) in enumerate(self._members.items()):
            progress(index / len(self._members))
            with archive.open(_member(name, 8 * len(content)), "w") as file:
                if isinstance(content, np.ndarray):
                    npy.write_array(file, np.ascontiguousarray(content, STORED_TYPES[content.dtype.kind]))
                else:
                    for start in range(0, len(content), TEXTS_PER_LINE):
                        file.write(json.dumps(content[start : start + TEXTS_PER_LINE]).encode() + b"\n")


class ArchiveReader:
    """Decodes values. It reads their members in pieces, so that no window stalls."""

    def __init__(self, archive: ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._total = sum(info.file_size for info in archive.infolist())
        limits.FILE_BYTES.check(self._total, "Unpacked, the project")
        self._done = 0

    def decoded(self, value: Any, kind: Any, where: str) -> Any:
        """A JSON value as the annotation `kind` declares it. `where` is its path, for a refusal."""
        origin, parts = get_origin(kind), get_args(kind)
        if kind in ARRAY_TYPES:
            if (
                isinstance(value, str)
                and (array := self._array(value)).dtype.kind == np.dtype(ARRAY_TYPES[kind]).kind
            ):
                return array.astype(ARRAY_TYPES[kind], copy=False)
        elif origin in (Union, UnionType):
            return self._either(value, parts, where)
        elif isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
            return self._instance(value, kind, where)
        elif origin in (Mapping, dict) and isinstance(value, dict):
            return {key: self.decoded(each, parts[1], where) for key, each in value.items()}
        elif origin in (tuple, Sequence) and parts[0] is str and isinstance(value, str):
            return self._texts(value)
        elif origin in (tuple, Sequence) and isinstance(value, list):
            kinds = parts[:1] * len(value) if origin is Sequence or parts[-1] is ... else parts
            if len(kinds) == len(value):
                return tuple(self.decoded(each, part, where) for each, part in zip(value, kinds, strict=True))
        elif kind is float and value in NOT_FINITE:
            return float(value)
        elif kind is float and type(value) is int:
            return value if abs(value) < 2**53 else float(value)
        elif type(value) is kind or (kind is Any and not isinstance(value, list | dict)):
            return value
        raise CorruptProject(f"{where} holds the wrong kind of value")

    def _either(self, value: Any, kinds: tuple[Any, ...], where: str) -> Any:
        if value is None and NoneType in kinds:
            return None
        *others, last = (kind for kind in kinds if kind is not NoneType)
        for kind in others:
            try:
                return self.decoded(value, kind, where)
            except CorruptProject:
                continue
        return self.decoded(value, last, where)

    def _instance(self, value: dict[str, Any], kind: type, where: str) -> Any:
        kinds = field_types(kind)
        # Passing over a setting that a later version added would give other predictions.
        if unknown := sorted(value.keys() - kinds.keys()):
            raise CorruptProject(f"{where} has {quoted(unknown[0])}, which only a newer version could know")
        for field in fields(kind):
            if field.name not in value and field.default is MISSING and field.default_factory is MISSING:
                raise CorruptProject(f"{where} lacks “{field.name}”")
        return kind(
            **{name: self.decoded(each, kinds[name], f"{where}.{name}") for name, each in value.items()}
        )

    def _entry(self, name: str) -> ZipInfo:
        try:
            info = self._archive.getinfo(name)
        except KeyError:
            raise CorruptProject(f"its part {quoted(name)} is missing") from None
        self._progress(min(self._done / self._total, 1))
        self._done += info.file_size
        # A file could name one part many times.
        limits.FILE_BYTES.check(self._done, "Unpacked, the project")
        return info

    def _array(self, name: str) -> np.ndarray:
        info = self._entry(name)
        with self._archive.open(info) as file:
            npy.read_magic(file)
            shape, _, dtype = npy.read_array_header_1_0(file)
            if dtype.str not in STORED_TYPES.values() or not shape:
                raise CorruptProject(f"{quoted(name)} is not an array of plain numbers")
            if math.prod(shape) * dtype.itemsize != info.file_size - file.tell():
                raise CorruptProject(f"{quoted(name)} is not as long as it says")
            file.seek(0)
            return npy.read_array(file)

    def _texts(self, name: str) -> tuple[str, ...]:
        texts: list[str] = []
        with self._archive.open(self._entry(name)) as file:
            for some in map(json.loads, file):
                if not isinstance(some, list) or not set(map(type, some)) <= {str}:
                    raise CorruptProject(f"{quoted(name)} is not a list of texts")
                texts += some
                limits.ROWS.check(len(texts))
        return tuple(texts)
