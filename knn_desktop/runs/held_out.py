"""The runs in which some rows predict the others: leave-one-out, folds and condensing."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.groups import held_out_groups, why_unscorable
from knn_desktop.engine.evaluation.held_out_votes import held_out_answers
from knn_desktop.engine.evaluation.predictions import Predictions, left_out_predictions
from knn_desktop.engine.evaluation.schemes import SCHEMES
from knn_desktop.engine.evaluation.scores import caveat_of, score_rows
from knn_desktop.engine.knn.learned.space import DroppedRows
from knn_desktop.engine.learning.prototypes import condensing
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.figures.drawing import Drawing, Line, Symbol
from knn_desktop.figures.layers.probe import links, rings
from knn_desktop.figures.layers.rows import MISTAKE
from knn_desktop.figures.scene import FittedProject, Scene
from knn_desktop.project import Project
from knn_desktop.reports.sentences import vote_sentence
from knn_desktop.runs.run import Run, spread_out
from knn_desktop.wording import counted, spell_prediction

MOST_FRAMES = 200
IN_TURN = Symbol("circle", None, 2.8, filled=False)
HALO = Symbol("circle", None, 4.5, opacity=0.15)
HELD_OUT = Symbol("circle", NEUTRAL, 1.1, filled=False)
MOST_ERROR_BARS = 300


class HeldOutRun(Run):
    """What the runs that score rows share."""

    @classmethod
    def refusal(cls, projection: Projection) -> str:
        if (
            refusal := super().refusal(projection)
            or _too_large(projection)
            or why_unscorable(projection.model.data)
        ):
            return refusal
        return "" if len(projection.model.scored_rows) else "No row shares a known attribute with another."

    def mistakes(self, rows: Ints, answers: Floats) -> Drawing:
        """Marks on the misclassified rows; on a curve, a line from each row to its prediction."""
        projection = self.projection
        if projection.model.data.has_classes:
            return (rings(projection, rows[answers != projection.model.targets[rows]], MISTAKE),)
        if not projection.is_curve:
            return ()
        predicted = projection.y_column.coordinates_of(answers[:MOST_ERROR_BARS])
        bars = zip(projection.x[rows], projection.y[rows], predicted, strict=False)
        return tuple(Line(np.array([(x, y), (x, answer)]), opacity=0.6) for x, y, answer in bars)

    def legend(self, *more: tuple[str, Symbol]) -> tuple[tuple[str, Symbol], ...]:
        wrong = (("misclassified", MISTAKE),) if self.project.data.has_classes else ()
        return *self.background.legend, *more, *wrong

    def tally(self, rows: Ints, answers: Floats) -> str:
        """Such as "17 of 20 right", or "RMSE 3.1 on 20 rows"."""
        model = self.projection.model
        if model.data.has_classes:
            return f"{np.count_nonzero(answers == model.targets[rows]):,} of {len(rows):,} right"
        if not len(rows):
            return "none can be scored"
        return f"{score_rows(model, rows, answers, rows).text} on {counted(len(rows), 'row')}"

    def result(self, name: str, found: Predictions, legend: tuple[tuple[str, Symbol], ...]) -> Scene:
        """The last frame: every mistake, and the score."""
        score, sentence = found.score, self.tally(found.rows, found.answers)
        sentence += f", a sample of {score.population:,}." if score.sampled else "."
        if score.caveat:
            sentence += f" The score is {score.caveat}: the model was learned from these rows."
        title = f"{name} {score.name} {score.spell(score.value, 0)}"
        scene = self.mapped_by(self.projection.map_model if self.projection.is_whole else None)
        over = self.mistakes(found.rows, found.answers)
        return replace(scene, over=over, legend=legend, headline=f"{title}\n{sentence}")


class LeaveOneOutRun(HeldOutRun):
    label = "Leave-one-out"
    about = "Predict each row in turn from all the others"
    seconds = 0.9

    @classmethod
    def refusal(cls, projection: Projection) -> str:
        if projection.model.is_scored_in_folds:
            return "After Auto, and by time, rows are held out in folds and not one by one. Play the folds."
        return super().refusal(projection)

    def prepare(self, progress: Progress) -> int:
        model = self.projection.model
        self._found, self._groups = left_out_predictions(model, progress, MOST_FRAMES), held_out_groups(model)
        self._rows, self._answers = self._found.rows, self._found.answers
        return len(self._rows) + 1

    def frame(self, index: int, progress: Progress = no_progress) -> Scene:
        legend = self.legend(("left out", replace(IN_TURN, scale=1)))
        if index == len(self._rows):
            return self.result("Leave-one-out" if self._groups is None else "Held-out", self._found, legend)
        projection, row = self.projection, int(self._rows[index])
        out = np.array([row]) if self._groups is None else np.flatnonzero(self._groups == self._groups[row])
        others = _without(projection.model, out)
        vote = others.explain_point(others.points_of(np.array([row])))
        scene = self.mapped_by(_without(projection.map_model, out) if projection.is_whole else None)
        at, under = (projection.x[row], projection.y[row]), (*scene.under, rings(projection, out, HALO))
        if projection.is_drawn[row]:
            under += links(projection, self.fitted.palette, at, vote, dashed=not projection.is_whole)
        so_far = self._rows[: index + 1], self._answers[: index + 1]
        target = self.project.data.require_target()
        outcome = f"It is {spell_prediction(target, target.values[row])}"
        if self.project.data.has_classes:
            outcome += ": right" if self._answers[index] == projection.model.targets[row] else ": wrong"
        company = f", and {len(out) - 1:,} more with it" if len(out) > 1 else ""
        return replace(
            scene,
            under=under,
            over=(*self.mistakes(*so_far), rings(projection, out, IN_TURN)),
            legend=legend,
            headline=f"Leave out {self.row_name(row)}{company}\n"
            f"{vote_sentence(vote, others)}. {outcome}. So far, {self.tally(*so_far)}.",
        )


class FoldsRun(HeldOutRun):
    label = "Folds"
    about = "Hold out each fifth of the rows, and predict it from the rest"
    seconds = 1.8

    def prepare(self, progress: Progress) -> int:
        model, data = self.projection.model, self.project.data
        if model.is_scored_in_folds:
            folds = fold_models(model).held_out(model.scored_rows)
        else:
            splits = SCHEMES["5-fold"].splits(data, model.settings, 0)
            folds = [(split.test, Predictor(data.take(split.training), model.settings)) for split in splits]
        self._folds, found = [], np.full((2, len(data)), np.nan)
        for number, (rows, trained) in enumerate(folds):
            rows = np.intersect1d(rows, model.scored_rows)
            found[:, rows] = held_out_answers(trained, model, rows, stage(progress, number, len(folds)))
            self._folds.append((rows, trained, found[0, rows]))
        rows = np.flatnonzero(~np.isnan(found[0]))
        self._found = Predictions.of(model, rows, found[0, rows], found[1, rows], rows, caveat_of(model))
        return 2 * len(folds) + 1

    def frame(self, index: int, progress: Progress = no_progress) -> Scene:
        number, is_revealed = divmod(index, 2)
        legend = self.legend(("held out", HELD_OUT))
        if number == len(self._folds):
            return self.result(f"{number}-fold", self._found, legend)
        tested, trained, found = self._folds[number]
        scene, title = self.mapped_by(self._map_model(trained)), f"Fold {number + 1} of {len(self._folds)}"
        if is_revealed:
            headline = f"{title}: predict\nCheck the held-out rows: {self.tally(tested, found)}."
            rows, over = self.singled_out(tested), self.mistakes(tested, found)
            return replace(scene, rows=rows, over=over, legend=legend, headline=headline)
        training = np.flatnonzero(np.isin(self.project.data.ids, trained.data.ids))
        sentence = (
            f"Hide {counted(len(tested), 'row')}. The {len(training):,} that show make the predictions."
        )
        rows = *self.marks(training), rings(self.projection, tested, HELD_OUT)
        return replace(scene, rows=rows, legend=legend, headline=f"{title}: hold out\n{sentence}")

    def _map_model(self, trained: Predictor) -> Predictor | None:
        """The fold's model with its attributes in the order of the axes; None if it has more."""
        if not self.projection.is_whole:
            return None
        return Projection(trained, self.projection.axes).map_model


class CondensingRun(Run):
    label = "Condensing"
    about = "Keep each row that the rows kept so far get wrong"
    seconds = 0.9

    def __init__(self, project: Project, fitted: FittedProject, progress: Progress = no_progress) -> None:
        project = replace(project, settings=replace(project.settings, k=1, dropped=None))
        super().__init__(project, FittedProject(project, fitted), progress)

    @classmethod
    def refusal(cls, projection: Projection) -> str:
        if projection.model.data.has_values:
            return "Condensing needs classes, and the target holds values."
        return super().refusal(projection) or _too_large(projection)

    def prepare(self, progress: Progress) -> int:
        model = self.projection.model
        steps = list(condensing(model.data, model.settings, progress=progress))
        self._order, sizes = np.concatenate(steps), list(accumulate(map(len, steps)))
        self._sizes = [sizes[step - 1] for step in spread_out(len(sizes), MOST_FRAMES)]
        """How many rows are kept in each frame."""
        return len(self._sizes) + 1

    def frame(self, index: int, progress: Progress = no_progress) -> Scene:
        projection, sizes = self.projection, self._sizes
        size = sizes[min(index, len(sizes) - 1)]
        kept, total = self._order[:size], len(projection.model.known_rows)
        new = kept[sizes[index - 1] if index else 0 :]
        # A new row is shown on the map that got it wrong.
        voters = kept[: size - len(new)] if index else kept
        others = np.setdiff1d(projection.model.voting_rows, voters)
        model = _without(projection.map_model, others) if projection.is_whole else None
        names = self.row_name(int(new[0])) if len(new) == 1 else counted(len(new), "row")
        if index == 0:
            headline = f"Start with {names}\nOne row is kept, so 1-NN gives its class to all {total:,}."
        elif len(new):
            judges = counted(len(voters), "kept row")
            headline = f"Keep {names}\n1-NN on the {judges} got {'it' if len(new) == 1 else 'them'} wrong."
        else:
            headline = (
                f"{size:,} of {total:,} rows are enough\n1-NN on these labels every row as it does on all."
            )
        legend = (*self.background.legend, ("newly kept", replace(IN_TURN, scale=1)))
        over = (rings(projection, new, IN_TURN),)
        return replace(
            self.mapped_by(model), rows=self.singled_out(kept), over=over, legend=legend, headline=headline
        )


def _without(model: Predictor, rows: Ints) -> Predictor:
    """The model with the same scales, in which these rows do not vote either."""
    data = model.data
    votes = np.zeros(len(data), bool)
    votes[model.voting_rows], votes[rows] = True, False
    silent = data.labeled[~votes[data.labeled]]
    dropped = DroppedRows(data.target, data.ids[silent])
    return Predictor(data, replace(model.settings, dropped=dropped), model.space)


def _too_large(projection: Projection) -> str:
    is_large = len(projection.model.data.labeled) > SCORED_ROWS
    return f"This run takes at most {SCORED_ROWS:,} labeled rows. Use a sample of them." if is_large else ""
