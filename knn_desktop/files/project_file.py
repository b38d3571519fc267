"""The .knn file: a zip of versioned JSON and plain arrays. docs/project-format.md describes it."""

import json
import os
import zlib
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile

import numpy as np

from knn_desktop.engine import limits
from knn_desktop.engine.conventions import Conventions
from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import DATE_ORDERS
from knn_desktop.files.project_checks import check_project
from knn_desktop.files.project_members import Packer, Unpacker, member
from knn_desktop.files.project_signs import CONTENTS
from knn_desktop.files.project_values import Damage, decoded, encoded
from knn_desktop.project import Project

FORMAT = 2
CONTENTS_BYTES = limits.Limit(2**28, "256 MiB of names and settings", "Keep fewer columns of text.")
BROKEN = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError, SyntaxError, TokenError)
"""What zipfile, json and numpy raise on mangled bytes."""


def write_project(project: Project, path: str | os.PathLike[str], progress: Progress = unwatched) -> None:
    try:
        check_project(project)
    except Damage as damage:
        raise InputError(f"Nothing was saved, since it could not be opened again: {damage}.") from damage
    packer = Packer()
    contents = {"application": "kNN Desktop", "format": FORMAT, "project": encoded(project, packer)}
    text = json.dumps(contents, indent=1, allow_nan=False).encode()
    CONTENTS_BYTES.check(len(text), "The project")
    with atomic_write(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(member(CONTENTS, 0), text)
        packer.write(archive, progress)
        # A file that could not be opened again must not take the place of one that can.
        limits.FILE_BYTES.check(sum(info.file_size for info in archive.infolist()), "The project")


def read_project(path: Path, progress: Progress = unwatched) -> Project:
    limits.FILE_BYTES.check(path.stat().st_size, "The file")
    try:
        with ZipFile(path) as archive:
            unpacker = Unpacker(archive, progress)
            version, contents = _contents(archive)
            project: Project = decoded(contents, Project, unpacker, "project")
        check_project(project)
    except InputError:
        raise
    except Damage as damage:
        raise InputError(f"The project is damaged: {damage}.") from damage
    except BROKEN as error:
        raise InputError("The project is damaged or incomplete, or this is not a project.") from error
    return _from_format_1(project) if version == 1 else project


def _from_format_1(project: Project) -> Project:
    """With the conventions that format 1 kept only in the wording of the table's notes.

    It also kept a query's other numbers in a binary column of 0 and 1, which is now a numeric one.
    """
    queries = project.queries
    for column in queries.columns if queries is not None else ():
        if queries and column.levels == ("0", "1") and not np.isin(column.values[column.known], (0, 1)).all():
            queries = queries.with_column(column.name, replace(column, kind="numeric", levels=None))
    conventions = Conventions()
    for note in project.data.notes:
        for order, words in DATE_ORDERS.items():
            if note.endswith(f"” is read {words}."):
                conventions = replace(conventions, date_order=order)
        if note.endswith(("as having a decimal mark.", "as having a thousands separator.")):
            is_decimal, has_comma = note.endswith("mark."), "," in note.rpartition("“")[2]
            conventions = replace(conventions, decimal="," if is_decimal == has_comma else ".")
    return replace(project, data=project.data.with_conventions(conventions), queries=queries)


def _contents(archive: ZipFile) -> tuple[int, object]:
    """The format's number, and the project as JSON values."""
    if CONTENTS not in archive.namelist():
        raise InputError("This is a zip file, but not a project.")
    CONTENTS_BYTES.check(archive.getinfo(CONTENTS).file_size, "The project")
    contents = json.loads(archive.read(CONTENTS))
    version = contents.get("format") if isinstance(contents, dict) else None
    if type(version) is not int or version < 1:
        raise Damage("it does not state its format")
    if version > FORMAT:
        raise InputError(
            f"The project is in format {version}, from a newer version of kNN Desktop; "
            f"this one reads up to format {FORMAT}. Update to open it."
        )
    return version, contents.get("project")
