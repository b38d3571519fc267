"""What a report says, section by section. Every text is plain; each format escapes it in its own way."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.evaluation.tuning import CURVE_ROWS
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.axis import spell_number
from knn_desktop.figures.captions import scored_rows
from knn_desktop.figures.charts import curve_chart
from knn_desktop.figures.charts.details import detail_plots
from knn_desktop.figures.export.fonts import left_to_right
from knn_desktop.figures.layers.rows import MOST_NAMED
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.files.atomic import legal_name
from knn_desktop.files.tables.read import stem_of
from knn_desktop.project import PANEL_NAMES, Project, View
from knn_desktop.reports import text_tables
from knn_desktop.reports.command_line import ReportSource, command_for, command_line, is_same_table
from knn_desktop.reports.method import method_paragraph
from knn_desktop.reports.sentences import vote_remark, vote_sentence
from knn_desktop.wording import counted, extent, spell_prediction

MOST_ROWS = 100
"""Of any one table in the report."""
POSITION_DIGITS = 6
"""Of a view's width or height."""
CLOSE = 0.01
"""Numbers that differ by less than this share of their size look alike at five digits."""


@dataclass(frozen=True)
class ReportTable:
    rows: Sequence[Sequence[str]]
    """The first is the header."""
    rule_after: int | None = None
    """The row that has a heavy line under it."""

    @property
    def blank(self) -> list[bool]:
        """Which columns are left empty, to be filled in by hand."""
        return [len(column) > 1 and not any(column[1:]) for column in zip(*self.rows, strict=True)]

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right. The first names the rows."""
        columns = zip(*self.rows[1:], strict=True)
        found = [all(set(cell) <= set("0123456789.,%e+-−– ") for cell in column) for column in columns]
        return [False, *found[1:]] if found else [False] * len(self.rows[0])


@dataclass(frozen=True)
class ReportFigure:
    description: str
    picture: object
    options: FigureOptions


@dataclass(frozen=True)
class ReportCommand:
    line: str


Part = str | ReportTable | ReportFigure | ReportCommand


@dataclass(frozen=True)
class Report:
    title: str
    source: str
    sections: dict[str, list[Part]]
    """By heading."""


def report_of(
    project: Project, origin: ReportSource, kind: str, progress: Progress, honest: Score | None = None
) -> Report:
    scene = Scene.of(project)
    if (rounded := _with_round_positions(project, scene)) is not project:
        project, scene = rounded, Scene.of(rounded)
    model, chosen = scene.projection.model, project.figure
    options = FigureOptions(160, 110, font_size=9, legend=chosen.legend, grayscale=chosen.grayscale)
    sections = {
        "Data": _data(model, origin),
        "Method": iter([f"Settings: {model.settings.describe(model.data)}.", method_paragraph(model)]),
        "Map": _map(project, scene, options),
        "Scores": _scores(model, replace(options, height=80, caption=False), progress, honest),
        "The probe’s neighbors": _probe(project, scene),
        "To reproduce this report": _reproduction(project, origin, f"report.{kind}"),
    }
    filled = {heading: parts for heading, some in sections.items() if (parts := list(some))}
    return Report(chosen.title.strip() or f"k nearest neighbors on {origin.name}", origin.name, filled)


def _with_round_positions(project: Project, scene: Scene) -> Project:
    """Rounds the view and the probe past what a figure can show, since the report's command states them."""

    def rounded(position: float, edges: tuple[float, float]) -> float:
        return round(float(position), POSITION_DIGITS - math.ceil(math.log10(edges[1] - edges[0])))

    view, probe, x, y = project.view, project.probe, scene.view.x, scene.view.y
    if view is not None:
        across, up = ((rounded(edges[0], edges), rounded(edges[1], edges)) for edges in (x, y))
        view = View(across, up, view.aspect and float(f"{view.aspect:.{POSITION_DIGITS}g}"))
    if probe is not None:
        near = rounded(probe[0], x), rounded(probe[1], y)
        if np.array_equal(scene.projection.explain(*near).rows, scene.projection.explain(*probe).rows):
            probe = near
    is_same = (view, probe) == (project.view, project.probe)
    return project if is_same else replace(project, view=view, probe=probe)


def _speller(column: Column) -> Callable[[float], str]:
    """Rounds a column's cells for reading, with more digits if they lie close together."""
    known = column.values[column.known]
    span = float(np.ptp(known)) if column.kind == "numeric" and len(known) else 0
    if span and span < CLOSE * np.abs(known).max():
        return lambda value: min(column.spell(value), spell_number(value, span / 1000), key=len)
    return lambda value: spell_prediction(column, value)


def _values(column: Column) -> str:
    if column.levels is not None:
        return left_to_right(extent(column))
    known = column.values[column.known]
    return " to ".join(map(_speller(column), (known.min(), known.max()))) if len(known) else ""


def _table(rows: Sequence[Sequence[str]], noun: str) -> Iterator[Part]:
    yield ReportTable(rows[: MOST_ROWS + 1])
    if len(rows) - 1 > MOST_ROWS:
        yield f"These are the first {MOST_ROWS} of {len(rows) - 1:,} {noun}."


def _data(model: Predictor, origin: ReportSource) -> Iterator[Part]:
    data, reading = model.data, origin.reading
    target = "There is no target."
    if data.target is not None:
        kind = data[data.target].kind
        numbers = f"{kind}s" if kind in TIME_KINDS else "numeric values"
        outcome = counted(len(data.class_names), "class", "classes") if data.has_classes else numbers
        target = f"The target is “{data.target}”, with {outcome}."
    missing = sum(column.missing for column in data.columns)
    yield f"{origin.name} has {counted(len(data), 'row')} and {counted(missing, 'missing value')}. {target}"
    if reading and not reading.project:
        yield f"It was read as: {reading.dialect}."
    if reading and not is_same_table(reading.data, data):
        yield "The table has been changed since it was read."
    yield from data.notes
    weights = model.settings.weights_by_name(data)
    rows = [("Column", "Kind", "Role", "Missing", "Values")]
    for column in data.columns:
        role = {data.group: "group", data.target: "target"}.get(column.name, "not used")
        if column.name in weights:
            role = "attribute" if weights[column.name] == 1 else f"weight {weights[column.name]:.3g}"
        # What names the rows, or was left out, is not for a report's readers.
        values = "" if role in ("not used", "group") else _values(column)
        rows.append((column.name, column.kind, role, f"{column.missing:,}", values))
    yield from _table(rows, "columns")


def _map(project: Project, scene: Scene, options: FigureOptions) -> Iterator[Part]:
    projection = scene.projection
    if not projection.has_map:
        label = METRICS[projection.model.settings.metric].label
        yield f"Components cannot show {label} distance, so the figure has the rows and no regions."
    elif not projection.is_whole:
        yield "The map uses only its two axes. Predictions and scores use every attribute."
    picture = Comparison.of(project) if project.compared else scene
    yield ReportFigure(f"{scene.y_axis.title} against {scene.x_axis.title}", picture, options)
    if project.compared:
        yield f"The rest of this report is about panel {PANEL_NAMES[project.panel]}."


def _scores(
    model: Predictor, options: FigureOptions, progress: Progress, honest: Score | None
) -> Iterator[Part]:
    data = model.data
    if data.target is None or len(model.scored_rows) < 2 or len(model.voting_rows) < 2:
        return
    found = left_out_predictions(model, stage(progress, 0, 2), SCORED_ROWS)
    curve = k_curve(model, None, stage(progress, 1, 2), CURVE_ROWS)
    rows = scored_rows(found.score)
    yield " ".join(
        [
            f"{text_tables.capitalized(found.score.scheme_name)}, on {rows}.",
            *text_tables.score_notes(found.score),
        ]
    )
    if found.score.caveat:
        remedy = (
            f"Learned again in five folds, its {honest.name} on held-out rows is {honest.full_text}."
            if honest
            else f"“knn evaluate{'' if data.by_time else ' --folds 10'}” learns it again without them, "
            "for an honest score."
        )
        cause = "the model was learned from the scored rows"
        yield f"These scores are {found.score.caveat}, as {cause}. {remedy}"
    yield ReportTable(text_tables.summary_rows(found))
    yield text_tables.summary_note(found)
    if data.has_classes:
        yield from _table(text_tables.class_rows(found), "classes")
    yield ReportFigure(text_tables.curve_title(curve), curve_chart(curve, model.settings.k), options)
    yield f"{text_tables.curve_note(curve)} Having been chosen here, the best k scores a little too well."
    for name, plot in detail_plots(found).items():
        title = f"{name}, of the sample" if found.score.sampled else name
        yield ReportFigure(name, plot, replace(options, title=title))


def _probe(project: Project, scene: Scene) -> Iterator[Part]:
    if (
        project.probe is None
        or not project.layers.probe
        or not (vote := scene.projection.explain(*project.probe))
    ):
        return
    model, data = scene.projection.map_model, project.data
    axes = zip((scene.x_axis, scene.y_axis), project.probe, (scene.view.x, scene.view.y), strict=True)
    coordinates = [f"{axis.title} {axis.spell(at, (high - low) / 500)}" for axis, at, (low, high) in axes]
    where = coordinates[0] if scene.projection.has_one_attribute else " and ".join(coordinates)
    yield f"At {where}: {vote_sentence(vote, model)}. {vote_remark(vote, model)}".strip()
    target, total = data.target_column, vote.votes.sum()
    rows = [("Row", data.target or "", "Distance", "Share of the vote")]
    spell = _speller(target) if target else None
    for row, distance, _, weight in vote:
        label = spell(target.values[row]) if target and spell else ""
        # As on the map: a larger table's ids are not for a report's readers.
        name = data.row_name(row) if len(data) <= MOST_NAMED else str(row + 1)
        rows.append((name, label, f"{distance:.4g}", f"{weight / total:.1%}"))
    yield from _table(rows, "neighbors")


def _reproduction(project: Project, origin: ReportSource, output: str) -> Iterator[Part]:
    line = command_for(project, origin, output)
    if line is None:
        name = legal_name(f"{stem_of(origin.name)}.knn")
        yield f"No file held all of this work at the time. Save it as the project {name}, and run:"
        line = command_line(name, [], output)
    yield ReportCommand(line)
