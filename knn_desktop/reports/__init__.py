"""Results in words and tables, and a whole analysis as one HTML or PDF file. No Qt."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.figures.export import format_of
from knn_desktop.project import Project

if TYPE_CHECKING:  # the commands that only print scores should not load the figures
    from knn_desktop.reports.command_line import ReportSource
    from knn_desktop.reports.parts import Report


FORMATS = ("html", "pdf")


def write_report(
    project: Project,
    origin: ReportSource,
    path: str | os.PathLike[str],
    progress: Progress = no_progress,
    rivals: bool | None = None,
    checks_rows: bool = False,
) -> list[str]:
    """Writes the report in the format of the path's ending, and returns notes for the user.

    `rivals` says whether to score those; by default a small table does, and one that already has.
    `checks_rows` adds the rows that are likeliest to be mistakes.
    """
    from knn_desktop.reports.contents import report_of  # slow to load

    report = report_of(project, origin, format_of(path, FORMATS), stage(progress, 0, 2), rivals, checks_rows)
    return _write(report, path, stage(progress, 1, 2))


def write_worksheet(
    project: Project,
    source: str,
    path: str | os.PathLike[str],
    is_key: bool,
    progress: Progress = no_progress,
) -> list[str]:
    """Writes the prediction at the probe as an exercise or as its key, and returns notes for the user."""
    from knn_desktop.reports.worksheet import Worksheet  # slow to load

    sheet = Worksheet(project, source)
    return _write(sheet.key() if is_key else sheet.exercise(), path, progress)


def _write(report: Report, path: str | os.PathLike[str], progress: Progress) -> list[str]:
    # These load Jinja and fpdf2, which are slow.
    if format_of(path, FORMATS) == "html":
        from knn_desktop.reports.html import render
    else:
        from knn_desktop.reports.pdf import render
    return render(report, progress).save(path)
