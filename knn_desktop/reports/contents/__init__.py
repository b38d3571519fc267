"""A report's sections, in order: the answer first, and the long lists last."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from knn_desktop.engine.evaluation.groups import why_unscorable
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, portion
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import Captioned
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.files.tables.read import stem_of
from knn_desktop.project import PANEL_NAMES, Project, View
from knn_desktop.reports.command_line import ReportSource
from knn_desktop.reports.contents.appendix import (
    columns_section,
    data_section,
    method_section,
    reproduction_section,
)
from knn_desktop.reports.contents.checked_rows import checked_rows
from knn_desktop.reports.contents.findings import Findings, has_quick_rivals, subject
from knn_desktop.reports.contents.queries import (
    MOST_DESCRIBED,
    TypedCase,
    probe_neighbors,
    second_file,
    second_file_summary,
)
from knn_desktop.reports.parts import (
    TEXT_WIDTH,
    Part,
    Report,
    ReportFigure,
    ReportLead,
)
from knn_desktop.wording import quoted

POSITION_DIGITS = 6
"""Of a view's width or height."""


def report_of(
    project: Project,
    origin: ReportSource,
    kind: str,
    progress: Progress,
    rivals: bool | None = None,
    checks_rows: bool = False,
) -> Report:
    scene = Scene.of(project)
    if (rounded := _with_round_positions(project, scene)) is not project:
        project, scene = rounded, Scene.of(rounded)
    model, chosen = scene.projection.model, project.figure
    options = FigureOptions(TEXT_WIDTH, 92, font_size=9, legend=chosen.legend, grayscale=chosen.grayscale)
    charts = replace(options, caption=False)
    findings = Findings.of(model, rivals, portion(progress, 0, 8, 10))
    case = TypedCase.of(model, project.case, portion(progress, 8, 1, 10))
    second, unpredicted = None, []
    try:
        if project.queries is not None:
            judged = findings.model if findings else model
            second = QueryPredictions.of(judged, project.queries, portion(progress, 9, 1, 10))
    except InputError as error:
        unpredicted = [f"It could not be predicted. {error}"]
    has_rivals = bool(findings and findings.rivals)
    is_unusual = findings is not None and has_rivals != has_quick_rivals(model)
    more_words = ["--rivals" if has_rivals else "--no-rivals"] if is_unusual else []
    more_words += ["--check-rows"] if checks_rows else []
    sections: dict[str, Iterable[Part]] = {
        "The answer": _answer(model, origin, findings, case, second),
        "Rows to check": checked_rows(model, portion(progress, 10, 0, 10)) if checks_rows else (),
        "Map": _map(project, case.on(scene) if case else scene, options),
        "What mattered": findings.what_mattered(charts) if findings else (),
        "The second file": second_file(second, portion(progress, 10, 0, 10)) if second else unpredicted,
        "The case": case.parts([*findings.importance] if findings else []) if case else (),
        "The probe’s neighbors": probe_neighbors(project, scene),
        "Scores in detail": findings.details(charts) if findings else (),
        "Method": method_section(model, findings),
        "Data": data_section(model.data, origin),
        "To reproduce this report": reproduction_section(project, origin, more_words, f"report.{kind}"),
        "Columns": columns_section(model),
    }
    filled = {heading: parts for heading, some in sections.items() if (parts := list(some))}
    target = model.data.target
    title = (
        f"k nearest neighbors on {origin.name}"
        if target is None
        else f"Predicting {quoted(target)} in {stem_of(origin.name)}"
    )
    return Report(chosen.title.strip() or title, origin.name, filled)


def _with_round_positions(project: Project, scene: Scene) -> Project:
    """Rounds the view and the probe past what a figure can show, since the report's command states them."""

    def rounded(position: float, axis: int) -> float:
        (low, high), log = (scene.view.x, scene.view.y)[axis], (scene.x_axis, scene.y_axis)[axis].log
        digits = POSITION_DIGITS - math.ceil(math.log10(high - low))
        return (
            float(log.coordinates(log.values(position, 10.0**-digits)))
            if log
            else round(float(position), digits)
        )

    view, probe = project.view, project.probe
    if view is not None:
        across, up = (
            (rounded(low, axis), rounded(high, axis)) for axis, (low, high) in enumerate((view.x, view.y))
        )
        view = View(across, up, view.aspect and float(f"{view.aspect:.{POSITION_DIGITS}g}"))
    if probe is not None:
        near = rounded(probe[0], 0), rounded(probe[1], 1)
        if np.array_equal(scene.projection.explain(*near).rows, scene.projection.explain(*probe).rows):
            probe = near
    is_same = (view, probe) == (project.view, project.probe)
    return project if is_same else replace(project, view=view, probe=probe)


def _answer(
    model: Predictor,
    origin: ReportSource,
    findings: Findings | None,
    case: TypedCase | None,
    second: QueryPredictions | None,
) -> Iterator[Part]:
    if model.data.target is None:
        return
    yield subject(model, origin.name)
    if case:
        yield from (case.description(MOST_DESCRIBED), ReportLead(case.answer))
    if findings is None:
        yield f"There is no score. {why_unscorable(model.data) or 'Too few rows can predict each other.'}"
    else:
        yield from (*findings.leads(), *findings.evidence())
    if second is not None and second.score is not None:
        yield second_file_summary(second)


def _map(project: Project, scene: Scene, options: FigureOptions) -> Iterator[Part]:
    projection = scene.projection
    if not projection.is_whole and project.probe is None:  # no ball is drawn, and no distance is the model's
        scene = replace(scene, view=replace(scene.view, aspect=None))
    picture: object = Comparison.of(project) if project.compared else scene
    options = replace(options, height=120) if project.compared else options
    if not projection.has_map:
        label = METRICS[projection.model.settings.metric].label
        yield f"Components cannot show {label} distance, so the figure has the rows and no regions."
    elif not projection.is_whole:
        picture = Captioned(picture, "the map uses only its two axes, and predictions use every attribute")
    yield ReportFigure(f"{scene.y_axis.title} against {scene.x_axis.title}", picture, options)
    if project.compared:
        yield f"The rest of this report is about panel {PANEL_NAMES[project.panel]}."
