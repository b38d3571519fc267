"""The .knn project file. This module only tells one from a table, and so loads none of the rest."""

from pathlib import Path

SUFFIX = ".knn"
LESSON_SUFFIX = ".knnlesson"
CONTENTS = "project.json"


def is_project(path: Path) -> bool:
    """Whether the file is a project, by its ending or by the name of the zip's first member."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(30 + len(CONTENTS))
    return path.suffix.lower() == SUFFIX or (start.startswith(b"PK") and start.endswith(CONTENTS.encode()))
