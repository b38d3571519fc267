"""Results in words and tables, and a whole analysis as one HTML or PDF file. No Qt."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.figures.export import format_of
from knn_desktop.project import Project

if TYPE_CHECKING:  # the commands that only print scores should not load the figures
    from knn_desktop.reports.command_line import ReportSource


FORMATS = ("html", "pdf")


def write_report(
    project: Project,
    origin: ReportSource,
    path: str | os.PathLike[str],
    progress: Progress = no_progress,
    honest: Score | None = None,
) -> list[str]:
    """Writes the report in the format of the path's ending, and returns notes for the user.

    `honest` is a learned model's held-out score, if it is known.
    """
    # These load matplotlib, Jinja and fpdf2, which are slow.
    from knn_desktop.reports.contents import report_of

    kind = format_of(path, FORMATS)
    if kind == "html":
        from knn_desktop.reports.html import render
    else:
        from knn_desktop.reports.pdf import render
    report = report_of(project, origin, kind, stage(progress, 0, 2), honest)
    return render(report, stage(progress, 1, 2)).save(path)
