"""One prediction as homework: the exercise, and its key with every step worked out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS, Column
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.drawing import Labels, Marks, Symbol, Tags
from knn_desktop.figures.layers.lengths import probe_terms
from knn_desktop.figures.layers.probe import SIGHT
from knn_desktop.figures.layers.rows import row_label
from knn_desktop.figures.scene import Scene, with_every_mark
from knn_desktop.project import Layers, Project
from knn_desktop.reports.arithmetic import (
    DIGITS,
    scaling_columns,
    threshold_rule,
    worked_in_full,
    worked_totals,
    worked_value,
)
from knn_desktop.reports.parts import Part, Report, ReportFigure, ReportTable
from knn_desktop.reports.sentences import vote_answer, vote_remark, vote_sentence
from knn_desktop.wording import counted, rounded

MOST_ROWS = 1000
MOST_NUMBERED = 30
"""Up to this many rows are named in the plot."""
FOOT = 0.03
"""Where a new case with one attribute stands, as a share of the plot's height."""
BLANK = "_" * 28


class Worksheet:
    """It uses the attributes on the plot's axes, and no others."""

    def __init__(self, project: Project, source: str) -> None:
        _check(project)
        assert project.probe is not None
        self._project, self._source, self._at = project, source, project.probe
        self._scene = Scene.of(replace(project, layers=Layers(grid=True), queries=None))
        projection = self._scene.projection
        if projection.axes.are_components:
            raise InputError("A worksheet is drawn on two attributes, not on components. Choose its axes.")
        if projection.has_one_attribute:  # the height means nothing, so it must not pass for the answer
            low, high = (project.view or fitted_view(projection)).y
            self._at = self._at[0], low + FOOT * (high - low)
            self._project = replace(project, probe=self._at)
        self._model = model = projection.map_model
        self._vote = projection.explain(*self._at)
        if not len(self._vote):
            raise InputError("No row shares an attribute with the probe. Move it onto the map.")
        self._point = map_points(model, *np.array([self._at]).T)
        self._target = model.require_target()
        axes = zip(model.data.attributes, self._at, strict=False)
        self._cells = [_spell_position(column, position) for column, position in axes]
        """The new case's."""

    def exercise(self) -> Report:
        rows = self._model.voting_rows
        blanks = ["distance", "rank", "vote"]
        table = [(*line, *[""] * len(blanks)) for line in self._table(rows)]
        table[0] = (*table[0][: -len(blanks)], *blanks)
        # Under one heading, so that a handful of rows takes one sheet.
        parts: list[Part] = [f"Name: {BLANK}", self._question(), *self._steps(), self._figure(is_key=False)]
        parts += [ReportTable(table), f"{self._target.name} of the new case: {BLANK}"]
        return Report(self._title, self._source, {"Exercise": parts})

    def key(self) -> Report:
        answer = f"Answer: {vote_answer(self._vote, self._model.data)}."
        sections: dict[str, list[Part]] = {
            "Exercise": [self._question(), answer],
            "The plot": [self._figure(is_key=True)],
            "The table": [*self._scaled_table()],
            "Every distance, in order": [*self._distances()],
            "The vote": [*self._worked_vote(), answer],
        }
        return Report(f"{self._title}: key", self._source, sections)

    @property
    def _title(self) -> str:
        return self._project.figure.title.strip() or "k nearest neighbors"

    def _question(self) -> str:
        model = self._model
        case = " and ".join(
            f"{c.name} {cell}" for c, cell in zip(model.data.attributes, self._cells, strict=True)
        )
        known = counted(len(model.voting_rows), "row")
        settings = model.settings.describe(model.data)
        task = f"Predict its {self._target.name} from the {known} of the table"
        return f"A new case has {case}. {task} ({settings})."

    def _steps(self) -> Iterator[str]:
        model, settings = self._model, self._model.settings
        weighting, metric = WEIGHTINGS[settings.weighting], model.space.metric
        steps = [f"Take the logarithm, to base 10, of {c.name}." for c in model.space.columns if c.log]
        if scaling_columns(model, self._point, [""]):
            divisor = SCALINGS[settings.scaling_in_use].divisor
            n = "" if divisor == "range" else " (divide by n)"
            steps.append(f"Find each measurement's {divisor}{n}, and divide its differences by that.")
        weights = [f"{name} {w:g}" for name, w in settings.weights_by_name(model.data).items() if w != 1]
        weighted = f" Multiply an attribute's term by its weight: {', '.join(weights)}." if weights else ""
        meaning = ", where δ is the difference in an attribute" if "δ" in metric.formula else ""
        steps.append(f"Measure the distance to every row: d = {metric.formula}{meaning}.{weighted}")
        kept = f"the {model.k} nearest. Rows that tie for the last place share it" if model.k else "them all"
        steps.append(f"Rank the rows, nearest first, and keep {kept}.")
        width = f", with w = {rounded(settings.width)}" if weighting.has_width else ""
        steps.append(f"Give each of those a vote of {weighting.formula}{width}.")
        steps.append(self._last_step())
        return (f"{number}. {step}" for number, step in enumerate(steps, 1))

    def _last_step(self) -> str:
        settings = self._model.settings
        if self._model.data.has_classes:
            balance = ", and divide by the class's size" if settings.balance else ""
            rule = threshold_rule(self._model) or "The largest total wins."
            return (
                f"Add up each class's votes{balance}. {rule} In a tie, the class with the nearest row wins."
            )
        values = "the logarithms of their values" if self._target.log else "their values"
        if settings.degree:
            return f"Fit a polynomial of degree {settings.degree} to {values}, weighted by the votes."
        return f"Take the mean of {values}, weighted by the votes."

    def _name(self, row: int) -> str:
        return row_label(self._project.data, row)

    def _table(self, rows: np.ndarray) -> list[tuple[str, ...]]:
        columns = (*self._model.data.attributes, self._target)
        lines = [
            (self._name(row), *(c.spell(c.values[row]) or "?" for c in columns)) for row in rows.tolist()
        ]
        return [("row", *(column.name for column in columns)), *lines]

    def _figure(self, is_key: bool) -> ReportFigure:
        """The plot of the model that the worksheet uses, which has only the drawn attributes."""
        project, model = self._project, self._model
        layers = Layers(regions=False, borders=False, grid=True, probe=is_key)
        scene = Scene.of(
            replace(project, data=model.data, settings=model.settings, layers=layers, queries=None)
        )
        x, y = np.array([self._at]).T
        if not is_key:
            scene = replace(scene, map=None, over=(Marks.alike(x, y, SIGHT),))
        rows = model.voting_rows[scene.projection.is_drawn[model.voting_rows]]
        if len(rows) <= MOST_NUMBERED:
            names = tuple(map(self._name, rows.tolist()))
            labels = Labels(
                scene.projection.x[rows], scene.projection.y[rows], names, np.ones((len(rows), 2)), 6, 0.85
            )
            marks = tuple(part for part in scene.rows if not isinstance(part, Tags))
            scene = replace(scene, rows=marks, over=(*scene.over, labels))
        scene = replace(with_every_mark(scene), legend=(*scene.legend, ("new case", Symbol("sight", None))))
        options = FigureOptions(130, 84, font_size=9, caption=False, grayscale=project.figure.grayscale)
        return ReportFigure(f"{scene.y_axis.title} against {scene.x_axis.title}", scene, options)

    def _scaled_table(self) -> Iterator[Part]:
        model, rows = self._model, self._model.voting_rows
        table = [*self._table(rows), ("new", *self._cells, "")]
        columns = scaling_columns(model, model.points_of(rows), [""] * len(rows))
        if columns:
            *constants, own = scaling_columns(model, self._point, [""])
            scores = np.array([column.numbers for column in (*columns[len(constants) :], own)])
            names = [
                column.name for column in probe_terms(self._scene.projection, self._at, rows[:1]).columns
            ]
            scaled = np.flatnonzero(~np.isnan(own.numbers)).tolist()
            for index in scaled:
                facts = ", ".join(
                    f"{each.heading} {rounded(each.numbers[index], DIGITS + 2)}" for each in constants
                )
                yield f"{'log₁₀ of ' if model.data[names[index]].log else ''}{names[index]}: {facts}."
            yield f"z = {own.about}."
            added = [
                [f"z {names[index]}" for index in scaled],
                *([_fixed(z) for z in line[scaled]] for line in scores),
            ]
            table = [(*line, *more) for line, more in zip(table, added, strict=True)]
        yield ReportTable(table, rule_after=len(rows))

    def _distances(self) -> Iterator[Part]:
        model, vote = self._model, self._vote
        others = np.setdiff1d(model.voting_rows, vote.rows)
        distances = probe_terms(self._scene.projection, self._at, model.voting_rows).distances
        others = others[distances[model.voting_rows.searchsorted(others)].argsort(kind="stable")]
        rows = np.concatenate([vote.rows, others])
        breakdown = probe_terms(self._scene.projection, self._at, rows)
        table = [("rank", "row", self._target.name, f"d = {model.space.metric.formula}", "vote")]
        for index, row in enumerate(rows.tolist()):
            label = self._target.spell(self._target.values[row])
            distance = worked_in_full(model, breakdown, index)
            weight = rounded(vote.weights[index], DIGITS) if index < len(vote) else ""
            table.append((str(index + 1), self._name(row), label, distance, weight))
        if len(others):
            yield f"The {counted(len(vote), 'row')} above the line {'votes' if len(vote) == 1 else 'vote'}."
        yield ReportTable(table, rule_after=len(vote) if len(others) else None)

    def _worked_vote(self) -> Iterator[Part]:
        model, vote = self._model, self._vote
        if model.data.has_classes:
            yield ReportTable([(self._target.name, "total"), *worked_totals(vote, model)])
            sentences = f"{vote_sentence(vote, model)}.", threshold_rule(model), vote_remark(vote, model)
            yield " ".join(filter(None, sentences))
        else:
            yield f"{self._target.name}: {worked_value(vote, model)}. {vote_remark(vote, model)}".strip()


def _check(project: Project) -> None:
    data = project.data
    if data.target is None or not len(data.labeled):
        raise InputError("A worksheet needs a target and some labeled rows.")
    if project.probe is None:
        raise InputError("A worksheet asks about the probe. Pin it where the new case is.")
    if len(data.labeled) > MOST_ROWS:
        raise InputError(f"A worksheet lists every row, so it takes at most {MOST_ROWS:,}. Use fewer rows.")
    if project.settings.in_force_on(data).has_learned_space:
        raise InputError(
            "Distances in a learned space cannot be worked out by hand. Forget the learning first."
        )


def _spell_position(column: Column, position: float) -> str:
    """The cell at a position on an axis, in full, so that the answer follows from what is printed."""
    if column.kind in UNORDERED_KINDS:
        return column.spell(round(position)) if 0 <= round(position) < len(column.levels or ()) else "?"
    cell = float(f"{column.cells_at(np.array([position]))[0]:.12g}")
    return column.spell(cell) if column.levels is None or cell in range(len(column.levels)) else f"{cell:g}"


def _fixed(number: float) -> str:
    return "–" if np.isnan(number) else f"{number:z.3f}".replace("-", "−")
