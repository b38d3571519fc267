"""The numbers that an example's text can ask for. Each is worked out from the document as it is now."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from knn_desktop.engine.column import TIME_KINDS
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.engine.evaluation.score import Score, quick_score, score_answers, spell_score
from knn_desktop.engine.experiments import centroids, distances, samples
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.learning.nested import honest_score
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.pixels import plane_points
from knn_desktop.engine.model import Model
from knn_desktop.engine.plane import Plane
from knn_desktop.engine.sampling import SCORED_ROWS, sample_of
from knn_desktop.engine.synthetic.noise import noise_attributes
from knn_desktop.engine.synthetic.recipe import Recipe, truth_of
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.experiments import spell_seconds, verdict
from knn_desktop.figures.score_tables import copies_remark
from knn_desktop.figures.vote_words import vote_answer, vote_sentence
from knn_desktop.files.wording import listed

T = TypeVar("T")
MAP_SHAPE = (200, 200)
_known: WeakKeyDictionary[Model, dict[object, Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Situation:
    """One panel of the document."""

    plane: Plane
    probe: tuple[float, float] | None
    progress: Progress

    @property
    def model(self) -> Model:
        return self.plane.whole

    def once(self, work: Callable[[Model, Progress], T], model: Model | None = None) -> T:
        """Slow work is done once for each model, however often the probe moves."""
        model = model or self.model
        results = _known.setdefault(model, {})
        if work not in results:
            results[work] = work(model, self.progress)
        return results[work]

    @property
    def position(self) -> tuple[float, float]:
        if self.probe is None or not (self.plane.has_map and len(self.plane.model.voting_rows)):
            raise InputError("There is no vote.")
        return self.probe

    @property
    def vote(self) -> Explanation:
        return self.plane.explain(*self.position)

    @property
    def truth(self) -> Recipe:
        if (recipe := truth_of(self.plane.model.data)) is None:
            raise InputError("The truth behind this table is not known.")
        return recipe

    def error(self, error: float) -> str:
        return spell_score(error, self.model.data.has_classes)

    def row(self, name: str) -> int:
        """By its name, or by its number from 1."""
        data = self.model.data
        if name.isdecimal() and 1 <= float(name) <= len(data):
            return int(name) - 1
        if (
            row := next((row for row in range(min(len(data), 1000)) if data.row_name(row) == name), None)
        ) is None:
            raise InputError(f"There is no row “{name}”.")
        return row


def _spelled(score: Score | None) -> str:
    if score is None:
        raise InputError("There is nothing to score.")
    remarks = ["balanced" if score.is_balanced else "", score.caveat, "estimate" if score.sampled else ""]
    remark = "; ".join(filter(None, [*remarks, copies_remark(score)]))
    return score.spell(score.value, 0) + (f" ({remark})" if remark else "")


def _left_out(model: Model, progress: Progress) -> str:
    return _spelled(quick_score(model, progress, SCORED_ROWS))


def _training(model: Model, progress: Progress) -> str:
    model.require_target()
    if not len(rows := sample_of(model.scored_rows, SCORED_ROWS)):
        return _spelled(None)
    score = score_answers(model, model.answers(model.points_of(rows), progress), model.targets[rows])
    return _spelled(replace(score, population=len(model.scored_rows)))


def _held_out(model: Model, progress: Progress) -> str:
    return _spelled(honest_score(model.data, model.settings, progress=progress))


def _before_learning(model: Model, progress: Progress) -> str:
    return _spelled(honest_score(model.data, model.settings.unlearned(), progress=progress))


def _true_error(model: Model, progress: Progress) -> float:
    return samples.Trial.fresh(model).error(model)


def _bunching(model: Model, progress: Progress) -> float:
    return distances.bunching(model).contrast


def _properties(model: Model, progress: Progress) -> str:
    return verdict(distances.metric_properties(model))


def _answer(now: Situation, vote: Explanation) -> str:
    if vote.prediction is None:
        raise InputError("There is no prediction.")
    data = now.model.data
    is_number = data.has_values and data[data.target or ""].kind not in TIME_KINDS
    return f"{vote.prediction:.2f}" if is_number else vote_answer(vote, data)


def _by_centroid(now: Situation) -> str:
    model, (x, y) = now.plane.model, now.position
    query = plane_points(model, np.array([x]), np.array([y]))
    return model.class_names[centroids.NearestCentroid(model).answers(query)[0]]


def _true_value(now: Situation) -> str:
    if not now.plane.is_curve:
        raise InputError("Only a curve has a true value.")
    return f"{now.truth.true_values(np.array(now.position[0])):.2f}"


def _final_error(now: Situation, rule: str) -> str:
    errors = now.once(samples.error_against_n).errors
    if rule not in errors:
        raise InputError(f"There is no curve “{rule}”.")
    return now.error(errors[rule][-1])


def _nearest(now: Situation, name: str) -> str:
    if not len(vote := now.model.explain_row(now.row(name))):
        raise InputError("The row has no neighbor.")
    return now.model.data.row_name(int(vote.rows[0]))


def _distance(now: Situation, one: str, other: str) -> float:
    return float(now.model.distances(np.array([now.row(one), now.row(other)]))[0, 1])


def _scale(now: Situation, name: str) -> str:
    space, name = now.model.space, now.model.data[name].name
    factor = dict(zip((column.name for column in space.columns), space.factors, strict=True)).get(name)
    if not factor:
        raise InputError(f"“{name}” takes no part in the distance.")
    return spell_score(1 / factor, False)


def _heaviest(now: Situation) -> str:
    weights = now.model.settings.weights_by_name(now.model.data)
    ranked = sorted((name for name in weights if weights[name]), key=lambda name: -weights[name])
    return listed(ranked, 4)


def _same_map(now: Situation) -> str:
    """The share of the map that is the same as with every row."""
    if not now.plane.has_map:
        raise InputError("There is no map.")
    model, view = now.plane.model, fitted_view(now.plane)
    whole = Model(model.data, replace(model.settings, dropped=None))
    kept, every = (exact_map(each, Grid(view.x, view.y, MAP_SHAPE), now.progress) for each in (model, whole))
    return spell_score(float((kept == every).mean()), True, 0)


@dataclass(frozen=True)
class Fact:
    find: Callable[..., str]
    """Takes the Situation, then the words after the colon. An InputError means that it is unknown."""
    words: int = 0
    is_answer: bool = False
    """Whether it gives away a prediction, a neighbor or a distance."""


FACTS = {
    "rows": Fact(lambda now: f"{len(now.model.data):,}"),
    "voting rows": Fact(lambda now: f"{len(now.model.voting_rows):,}"),
    "attributes": Fact(lambda now: f"{len(now.model.data.attributes):,}"),
    "noise attributes": Fact(lambda now: f"{len(noise_attributes(now.model.data)):,}"),
    "k": Fact(lambda now: str(now.model.settings.k or "all")),
    "vote": Fact(lambda now: vote_sentence(now.vote, now.plane.model), is_answer=True),
    "answer": Fact(lambda now: _answer(now, now.vote), is_answer=True),
    "centroid answer": Fact(_by_centroid, is_answer=True),
    "true value": Fact(_true_value, is_answer=True),
    "answer for": Fact(lambda now, row: _answer(now, now.model.explain_row(now.row(row))), 1, is_answer=True),
    "nearest to": Fact(_nearest, 1, is_answer=True),
    "distance": Fact(lambda now, *rows: f"{round(_distance(now, *rows), 2):g}", 2, is_answer=True),
    "similarity": Fact(lambda now, *rows: f"{round(1 - _distance(now, *rows), 2):g}", 2, is_answer=True),
    "scale": Fact(_scale, 1),
    "heaviest attributes": Fact(_heaviest),
    "score": Fact(lambda now: now.once(_left_out)),
    "training score": Fact(lambda now: now.once(_training)),
    "held-out score": Fact(lambda now: now.once(_held_out)),
    "score before learning": Fact(lambda now: now.once(_before_learning)),
    "true error": Fact(lambda now: now.error(now.once(_true_error))),
    "bayes error": Fact(lambda now: now.error(now.truth.bayes_error)),
    "twice bayes error": Fact(lambda now: now.error(2 * now.truth.bayes_error)),
    "bias": Fact(lambda now: f"{now.once(samples.bias_and_variance, now.plane.model)[0]:.0%}"),
    "variance": Fact(lambda now: f"{now.once(samples.bias_and_variance, now.plane.model)[1]:.0%}"),
    "largest n": Fact(lambda now: f"{now.once(samples.error_against_n).sizes[-1]:,}"),
    "error at largest n": Fact(_final_error, 1),
    "metric properties": Fact(lambda now: now.once(_properties), is_answer=True),
    "nearest over farthest": Fact(lambda now: f"{now.once(_bunching):.0%}"),
    "same map": Fact(_same_map),
    "timed queries": Fact(lambda now: f"{now.once(centroids.race).queries:,}"),
    "knn training time": Fact(lambda now: spell_seconds(now.once(centroids.race).lazy.training)),
    "knn predicting time": Fact(lambda now: spell_seconds(now.once(centroids.race).lazy.predicting)),
    "centroid training time": Fact(lambda now: spell_seconds(now.once(centroids.race).eager.training)),
    "centroid predicting time": Fact(lambda now: spell_seconds(now.once(centroids.race).eager.predicting)),
}
