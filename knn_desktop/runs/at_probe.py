"""The runs at the probe: one prediction step by step, and k growing."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.captions import projection_scores
from knn_desktop.figures.drawing import Drawing, Labels, Line, Marks, Symbol
from knn_desktop.figures.layers.lengths import distance_to_row, probe_terms
from knn_desktop.figures.layers.probe import SIGHT, probe_marks
from knn_desktop.figures.scene import FittedProject, Scene, enlarged, with_every_mark
from knn_desktop.project import Project, View
from knn_desktop.reports.arithmetic import threshold_rule, worked_in_full, worked_totals, worked_value
from knn_desktop.reports.sentences import map_caution, vote_and_score, vote_answer, vote_remark
from knn_desktop.runs.run import Run, spread_out
from knn_desktop.wording import counted, rounded

RUNNERS_UP = 4
"""How many rows beyond the k-th are ranked."""
MOST_LABELED, MOST_MEASURED, MOST_SPELLED, MOST_CLASSES = 24, 150, 7, 3
LABEL_GAP = 9
CLOSE_UP_MARGIN, LEAST_ZOOM = 1.2, 1.3
CLOSE_UP_MARKS = 1.25
MOST_KS, LARGEST_K = 60, 300
ROWS_SCORED_PER_FRAME = 1000


class PredictionRun(Run):
    label = "One prediction"
    about = "Measure, sort, take k, weigh and vote, at the probe"
    seconds = 2.4
    uses_probe = True

    @classmethod
    def refusal(cls, projection: Projection) -> str:
        return super().refusal(projection) or ("" if projection.has_map else map_caution(projection))

    def prepare(self, progress: Progress) -> int:
        view, model = self.background.view, self.projection.map_model
        self._at = x, y = self.project.probe or _middle(view)
        self._vote = self.projection.explain(x, y)
        if not len(self._vote):
            raise InputError("No row shares an attribute with the probe. Move it onto the map.")
        # The voters and the next few, nearest first.
        count = max(len(self._vote) + RUNNERS_UP, MOST_MEASURED)
        wider = model.with_settings(replace(model.settings, k=count, weighting="uniform", degree=0))
        found = wider.explain_point(map_points(model, np.array([x]), np.array([y])))
        self._rows, self._distances = found.rows, found.distances
        self._ranked = min(len(self._vote) + RUNNERS_UP, len(found), MOST_LABELED)
        sight = Marks.alike(np.array([x]), np.array([y]), SIGHT)
        self._far = replace(self.mapped_by(None), over=(sight,))
        if self.projection.has_one_attribute:
            upright = Line(np.column_stack([(x, x), view.y]), opacity=0.35)
            self._far = replace(self._far, under=(*self._far.under, upright))
        if self.project.view is None:
            self._far = with_every_mark(self._far)
        self._near = replace(self._far, view=self._close_up(self._far.view))
        self._by = "" if self.projection.is_whole else ", by the two axes alone"
        measuring = self._ask, self._measure, self._measure_all, self._sort
        self._steps = (*measuring, self._take, self._weigh, self._count, self._everywhere)
        self.answer_index = self._steps.index(self._count)
        return len(self._steps)

    def frame(self, index: int, progress: Progress = no_progress) -> Scene:
        scene = self._steps[index]()
        return scene if scene.view == self._far.view else enlarged(scene, CLOSE_UP_MARKS)

    def _close_up(self, view: View) -> View:
        """The view about the probe in which the ranked rows have room for their labels."""
        projection, rows = self.projection, self._rows[: max(self._ranked, len(self._vote))]
        if projection.is_curve and projection.x_column.levels is None:
            reach, x = CLOSE_UP_MARGIN * float(np.abs(self._offsets(rows)[:, 0]).max()), self._at[0]
            is_worth_it = 1e-6 < 2 * reach / (view.x[1] - view.x[0]) < 1 / LEAST_ZOOM
            return replace(view, x=(x - reach, x + reach)) if is_worth_it else view
        if projection.has_one_attribute or projection.stretch() is None:
            return view
        spans = np.array([view.x[1] - view.x[0], view.y[1] - view.y[0]])
        units = spans if view.aspect is None else np.array([1, view.aspect])
        radius = np.hypot(*(self._offsets(rows) / units).T).max()
        share = float((2 * CLOSE_UP_MARGIN * radius * units / spans).max())
        if not 1e-6 < share < 1 / LEAST_ZOOM:
            return view
        (x, y), (across, up) = self._at, (spans * share / 2).tolist()
        return replace(view, x=(x - across, x + across), y=(y - up, y + up))

    def _offsets(self, rows: Ints) -> Floats:
        """(rows, 2): from the probe to each row; straight across, if only x counts."""
        offsets = np.column_stack([self.projection.x[rows], self.projection.y[rows]]) - self._at
        return offsets * (1, not self.projection.has_one_attribute)

    def _spokes(self, rows: Ints, opacity: float) -> Drawing:
        rows = rows[self.projection.is_drawn[rows]]
        ends = np.column_stack([self.projection.x[rows], self.projection.y[rows]])
        return tuple(
            Line(np.array(pair), opacity=opacity)
            for pair in zip(ends - self._offsets(rows), ends, strict=True)
        )

    def _labels(self, rows: Ints, texts: list[str]) -> Labels:
        x, y = self.projection.x[rows], self.projection.y[rows]
        return Labels(
            np.where(self.projection.is_drawn[rows], x, np.nan),
            y,
            tuple(texts),
            self._offsets(rows),
            LABEL_GAP,
        )

    def _ask(self) -> Scene:
        data = self.project.data
        question = f"Which {data.target} is it?" if data.has_classes else f"What is its {data.target}?"
        known = counted(len(self.projection.map_model.voting_rows), "known row")
        return replace(self._far, headline=f"A new case\n{question} There are {known} to ask{self._by}.")

    def _measure(self) -> Scene:
        """One distance in full: that of a ranked row with two clear and unequal legs, or of a wide angle."""
        projection, rows = self.projection, self._rows[: self._ranked]
        spans = np.ptp([self._near.view.x, self._near.view.y], axis=1)
        legs = np.abs(self._offsets(rows) / spans)
        short, long = np.sort(legs, 1).T
        is_angular = projection.map_model.space.metric.is_angular
        row = int(
            self._rows[-1]
            if is_angular
            else rows[np.argmax(np.minimum(short, 2 * (long - short)) + long / 10)]
        )
        arithmetic = worked_in_full(projection.map_model, probe_terms(projection, self._at, np.array([row])))
        scene, is_plain = self._near, (projection.map_model.space.factors == 1).all()
        scaled = "" if is_plain else "after scaling, "
        if is_angular:
            origin = Marks.alike(np.zeros(1), np.zeros(1), Symbol("circle", None, 0.6))
            scene = with_every_mark(replace(self._far, over=(origin, *self._far.over)))
        return replace(
            scene,
            rows=self.singled_out(np.array([row])),
            over=(*distance_to_row(projection, self._at, row), *scene.over),
            headline=f"1. Measure\nTo {self.row_name(row)}, {scaled}d = {arithmetic}.",
        )

    def _measure_all(self) -> Scene:
        rows, count = self._rows[: self._ranked], len(self.projection.map_model.voting_rows)
        labels = self._labels(rows, [*map(rounded, self._distances[: self._ranked])])
        return replace(
            self._near,
            under=(
                *self._near.under,
                *self._spokes(self._rows[:MOST_MEASURED], 0.22 if count < 100 else 0.12),
            ),
            over=(*self._near.over, labels),
            headline=f"1. Measure\nDo the same for all {count:,} rows.",
        )

    def _sort(self) -> Scene:
        rows, distances = self._rows[: self._ranked], self._distances[: self._ranked]
        ranks = np.searchsorted(distances * (1 + TIE), distances) + 1
        order = rounded(distances[0])
        for index in range(1, min(len(rows), MOST_SPELLED)):
            order += f" {'=' if ranks[index] == ranks[index - 1] else '<'} {rounded(distances[index])}"
        more = " …" if len(self._rows) > min(len(rows), MOST_SPELLED) else ""
        return replace(
            self._near,
            under=(*self._near.under, *self._spokes(rows, 0.35)),
            over=(*self._near.over, self._labels(rows, [*map(_ordinal, ranks.tolist())])),
            headline=f"2. Sort\nNearest first: {order}{more}",
        )

    def _voting(self, headline: str, texts: list[str], weighed: bool = True) -> Scene:
        """The voters with a label each, joined to the probe by lines as thick as their votes, or alike."""
        vote, scene = self._vote, self._near
        if not weighed:
            vote = replace(vote, votes=np.ones(len(vote)))
        under, over = probe_marks(self.projection, self.fitted.palette, self._at, vote, scene.view)
        if self.projection.is_curve and not weighed:
            under, over = self._spokes(vote.rows[:MOST_MEASURED], 0.6), scene.over
        if texts:
            over = (*over, self._labels(vote.rows[: len(texts)], texts))
        rows = self.singled_out(vote.rows)
        return replace(scene, under=(*scene.under, *under), rows=rows, over=over, headline=headline)

    def _take(self) -> Scene:
        vote, k = self._vote, self.projection.map_model.k
        sentence = (
            f"Keep the {counted(k, 'nearest row')}, out to d = {rounded(vote.distances[-1])}."
            if k
            else "Every row is kept."
        )
        if k and len(vote) > k:
            sentence += f" {np.count_nonzero(vote.shares < 1):,} rows at that distance share the last place."
        return self._voting(f"3. Take k = {k or 'all'}\n{sentence}", [], weighed=False)

    def _weigh(self) -> Scene:
        vote, settings = self._vote, self.projection.map_model.settings
        weighting = WEIGHTINGS[settings.weighting]
        sentence = f"A neighbor at distance d has a vote of {weighting.formula}"
        if settings.weighting == "uniform":
            sentence = "Every neighbor has one vote, however near it is"
        elif weighting.has_width:
            sentence += f", with w = {rounded(settings.width)}"
            sentence += ", here relative to the nearest" if vote.scale == 1 and vote.distances[0] else ""
        elif vote.distances[0] == 0:
            sentence = "A row at distance 0 takes the whole vote"
        shared = " Tied rows share theirs." if (vote.shares < 1).any() else ""
        return self._voting(f"4. Weigh\n{sentence}.{shared}", [*map(rounded, vote.weights[:MOST_LABELED])])

    def _count(self) -> Scene:
        vote, model, data = self._vote, self.projection.map_model, self.project.data
        if data.has_values:
            values = data.require_target().values[vote.rows[:MOST_LABELED]]
            texts = [*map(rounded, values)] if data.require_target().kind == "numeric" else []
            return self._voting(
                f"5. Average: {vote_answer(vote, data)}\n{data.target}: {worked_value(vote, model)}", texts
            )
        totals = [f"{name}: {total}" for name, total in worked_totals(vote, model)]
        sentence = " · ".join(totals[:MOST_CLASSES]) + (" · …" if len(totals) > MOST_CLASSES else "")
        remark = vote_remark(vote, model) if vote.tie_broken_by else ""
        sentence = ". ".join(filter(None, [sentence, threshold_rule(model), remark]))
        scene = self._voting(f"5. Vote: {vote_answer(vote, data)}\n{sentence}", [])
        return replace(scene, over=(*scene.over, self._answer_mark()))

    def _answer_mark(self) -> Marks:
        """The probe as a row of the class that won."""
        winner = self.project.data.class_names.index(next(iter(self._vote.totals)))
        symbol = replace(self.fitted.palette.symbols[winner], scale=2.3)
        return Marks.alike(np.array([self._at[0]]), np.array([self._at[1]]), symbol)

    def _everywhere(self) -> Scene:
        projection, far = self.projection, self._far
        under, over = probe_marks(projection, self.fitted.palette, self._at, self._vote, far.view)
        layer, result = self.background.map, "curve" if projection.is_curve else "map"
        if layer and not (layer.is_curve or layer.shows_predictions):
            layer = replace(layer, layers=replace(layer.layers, regions=True))
        headline = f"Everywhere\nThe same steps at every position give the {result}{self._by}."
        return replace(far, map=layer, under=(*far.under, *under), over=over, headline=headline)


class GrowingKRun(Run):
    label = "Growing k"
    about = "The map and the vote for each k, from 1 up"
    seconds = 0.6
    uses_probe = True

    def __init__(
        self,
        project: Project,
        fitted: FittedProject,
        progress: Progress = no_progress,
        last: int | None = None,
    ) -> None:
        """With `last`, every k up to that has a frame."""
        rows = len(fitted.projection.model.voting_rows)
        self.ks = (
            spread_out(min(rows, last), LARGEST_K) if last else spread_out(min(rows, LARGEST_K), MOST_KS)
        )
        super().__init__(project, fitted, progress)

    def prepare(self, progress: Progress) -> int:
        return len(self.ks)

    def frame(self, index: int, progress: Progress = no_progress) -> Scene:
        k = self.ks[index]
        project = replace(self.project, settings=replace(self.project.settings, k=k))
        fitted = FittedProject(project, self.fitted)
        projection = fitted.projection
        vote = projection.explain(*project.probe) if project.probe else None
        scene = Scene.compose(project, fitted, vote, slow=fitted.draw_slow_overlays(project.layers, progress))
        sentences = vote_and_score(scene, projection_scores(projection, progress, ROWS_SCORED_PER_FRAME))
        every = ", every row" if projection.model.k is None else ""
        return replace(scene, headline=f"k = {k}{every}\n{sentences}")


def _middle(view: View) -> tuple[float, float]:
    return sum(view.x) / 2, sum(view.y) / 2


def _ordinal(rank: int) -> str:
    ending = "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank}{ending}"
