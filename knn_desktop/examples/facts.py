"""The numbers that a lesson's text can ask for. Each is worked out from the document as it is now."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS
from knn_desktop.engine.data.samples import SCORED_ROWS, check_seed, sample_of
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.evaluation.predictions import Caught, left_out_predictions
from knn_desktop.engine.evaluation.schemes import SCHEMES
from knn_desktop.engine.evaluation.scores import Score, quick_score, score_answers, spell_score
from knn_desktop.engine.experiments import centroids, distances, samples
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.learning import information_gain
from knn_desktop.engine.learning.cross_validation import cross_validate, honest_score
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.cache import WeakCache
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.synthetic.noise import noise_attributes
from knn_desktop.engine.synthetic.tables import truth_of
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.captions import copies_remark
from knn_desktop.reports.experiments import spell_seconds, verdict
from knn_desktop.reports.sentences import vote_answer, vote_sentence
from knn_desktop.wording import listed

T = TypeVar("T")
MAP_SHAPE = (200, 200)
_known = WeakCache[Any](most=100)


@dataclass(frozen=True)
class FactContext:
    """What a fact is worked out from: one panel of the document."""

    projection: Projection
    probe: tuple[float, float] | None
    progress: Progress

    @property
    def model(self) -> Predictor:
        return self.projection.model

    def once(
        self, work: Callable[[Predictor, Progress], T], model: Predictor | None = None, key: object = None
    ) -> T:
        """The result of `work`, cached for each model (and `key`), however often the probe moves."""
        model = model or self.model
        return _known.get(model, lambda: work(model, self.progress), key or work)

    @property
    def position(self) -> tuple[float, float]:
        if self.probe is None or not (self.projection.has_map and len(self.projection.map_model.voting_rows)):
            raise InputError("There is no vote.")
        return self.probe

    @property
    def vote(self) -> Explanation:
        return self.projection.explain(*self.position)

    @property
    def truth(self) -> Recipe:
        if (recipe := truth_of(self.projection.map_model.data)) is None:
            raise InputError("The truth behind this table is not known.")
        return recipe

    def error(self, error: float) -> str:
        return spell_score(error, self.model.data.has_classes)

    def row(self, name: str) -> int:
        """The row with this name, or this number from 1."""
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
    remarks = [
        {"accuracy": "", "rmse": "", "balanced": "balanced"}.get(score.key, score.name),
        score.caveat,
        "estimate" if score.sampled else "",
    ]
    remark = "; ".join(filter(None, [*remarks, copies_remark(score)]))
    return score.spell(score.value, 0) + (f" ({remark})" if remark else "")


def _left_out(model: Predictor, progress: Progress) -> str:
    return _spelled(quick_score(model, progress, SCORED_ROWS))


def _training(model: Predictor, progress: Progress) -> str:
    model.require_target()
    if not len(rows := sample_of(model.scored_rows, SCORED_ROWS)):
        return _spelled(None)
    score = score_answers(model, model.answers(model.points_of(rows), progress), model.targets[rows])
    return _spelled(replace(score, population=len(model.scored_rows)))


def _held_out(model: Predictor, progress: Progress) -> str:
    return _spelled(honest_score(model.data, model.settings, progress=progress))


def _before_learning(model: Predictor, progress: Progress) -> str:
    return _spelled(honest_score(model.data, model.settings.unlearned(), progress=progress))


def _by_scheme(panel: FactContext, scheme: str, seed: str) -> str:
    if scheme not in SCHEMES or SCHEMES[scheme].split is None or not (seed.isdecimal() and len(seed) < 10):
        raise InputError("That is no split and seed.")
    check_seed(int(seed))
    model = panel.model
    model.require_target()

    def work(model: Predictor, progress: Progress) -> str:
        splits = SCHEMES[scheme].splits(model.data, model.settings, int(seed))
        return _spelled(cross_validate(model.data, model.settings, splits, progress, SCORED_ROWS).score)

    return panel.once(work, key=(scheme, seed))


def _caught(model: Predictor, progress: Progress) -> Caught:
    if not model.data.has_classes or quick_score(model, progress, SCORED_ROWS) is None:
        raise InputError("There are no classes to catch.")
    return left_out_predictions(model, progress, SCORED_ROWS).caught


def _information(model: Predictor, progress: Progress) -> dict[str, information_gain.Information]:
    if not (model.data.has_classes and len(model.data.labeled)):
        raise InputError("Entropy needs rows with classes.")
    return information_gain.information(model.data, progress, model.settings)


def _bits(panel: FactContext, name: str, part: str) -> str:
    found = panel.once(_information).get(panel.model.data[name].name)
    if found is None:
        raise InputError(f"“{name}” is no attribute.")
    return f"{getattr(found, part):.2f}"


def _probability(panel: FactContext, name: str) -> str:
    totals = panel.vote.totals
    if name not in panel.model.data.class_names or not totals:
        raise InputError(f"There is no vote for “{name}”.")
    return spell_score(totals.get(name, 0) / sum(totals.values()), True, 0)


def _true_probability(panel: FactContext, name: str) -> str:
    if name not in (names := panel.model.data.class_names):
        raise InputError(f"There is no class “{name}”.")
    chances = panel.truth.posteriors(*map(np.array, panel.position))
    return spell_score(float(chances[names.index(name)]), True, 0)


def _weight(panel: FactContext, name: str) -> str:
    data = panel.model.data
    if (weight := panel.model.settings.weights_by_name(data).get(data[name].name)) is None:
        raise InputError(f"“{name}” is no attribute.")
    return f"{float(f'{weight:.2g}'):g}"


def _true_error(model: Predictor, progress: Progress) -> float:
    return samples.TestRows.fresh(model).error(model)


def _concentration(model: Predictor, progress: Progress) -> float:
    return distances.concentration(model).contrast


def _properties(model: Predictor, progress: Progress) -> str:
    return verdict(distances.metric_properties(model))


def _answer(panel: FactContext, vote: Explanation) -> str:
    if vote.prediction is None:
        raise InputError("There is no prediction.")
    data = panel.model.data
    is_number = data.has_values and data.require_target().kind not in TIME_KINDS
    return f"{vote.prediction:.2f}" if is_number else vote_answer(vote, data)


def _by_centroid(panel: FactContext) -> str:
    model, (x, y) = panel.projection.map_model, panel.position
    query = map_points(model, np.array([x]), np.array([y]))
    return model.class_names[centroids.NearestCentroid(model).answers(query)[0]]


def _true_value(panel: FactContext) -> str:
    if not panel.projection.is_curve:
        raise InputError("Only a curve has a true value.")
    return f"{panel.truth.true_values(np.array(panel.position[0])):.2f}"


def _final_error(panel: FactContext, rule: str) -> str:
    errors = panel.once(samples.error_against_n).errors
    if rule not in errors:
        raise InputError(f"There is no curve “{rule}”.")
    return panel.error(errors[rule][-1])


def _nearest(panel: FactContext, name: str) -> str:
    if not len(vote := panel.model.explain_row(panel.row(name))):
        raise InputError("The row has no neighbor.")
    return panel.model.data.row_name(int(vote.rows[0]))


def _distance(panel: FactContext, one: str, other: str) -> float:
    return float(panel.model.distances(np.array([panel.row(one), panel.row(other)]))[0, 1])


def _scale(panel: FactContext, name: str) -> str:
    name = panel.model.data[name].name
    if not (spread := panel.model.space.spread_of(name)):
        raise InputError(f"“{name}” takes no part in the distance.")
    return spell_score(spread, False)


def _heaviest(panel: FactContext) -> str:
    weights = panel.model.settings.weights_by_name(panel.model.data)
    ranked = sorted((name for name in weights if weights[name]), key=lambda name: -weights[name])
    return listed(ranked, 4)


def _same_map(panel: FactContext) -> str:
    """The share of the map that is the same as with every row."""
    if not panel.projection.has_map:
        raise InputError("There is no map.")
    model, view = panel.projection.map_model, fitted_view(panel.projection)
    whole = Predictor(model.data, replace(model.settings, dropped=None))
    kept, every = (
        exact_map(each, Grid(view.x, view.y, MAP_SHAPE), panel.progress) for each in (model, whole)
    )
    return spell_score(float((kept == every).mean()), True, 0)


@dataclass(frozen=True)
class Fact:
    find: Callable[..., str]
    """Takes the FactContext, then the words after the colon. An InputError means that it is unknown."""
    words: int = 0
    is_answer: bool = False
    """Whether it gives away a prediction, a neighbor or a distance."""


FACTS = {
    "rows": Fact(lambda panel: f"{len(panel.model.data):,}"),
    "voting rows": Fact(lambda panel: f"{len(panel.model.voting_rows):,}"),
    "attributes": Fact(lambda panel: f"{len(panel.model.data.attributes):,}"),
    "noise attributes": Fact(lambda panel: f"{len(noise_attributes(panel.model.data)):,}"),
    "k": Fact(lambda panel: str(panel.model.settings.k or "all")),
    "vote": Fact(lambda panel: vote_sentence(panel.vote, panel.projection.map_model), is_answer=True),
    "answer": Fact(lambda panel: _answer(panel, panel.vote), is_answer=True),
    "centroid answer": Fact(_by_centroid, is_answer=True),
    "true value": Fact(_true_value, is_answer=True),
    "probability": Fact(_probability, 1, is_answer=True),
    "true probability": Fact(_true_probability, 1, is_answer=True),
    "answer for": Fact(
        lambda panel, row: _answer(panel, panel.model.explain_row(panel.row(row))), 1, is_answer=True
    ),
    "nearest to": Fact(_nearest, 1, is_answer=True),
    "distance": Fact(lambda panel, *rows: f"{round(_distance(panel, *rows), 2):g}", 2, is_answer=True),
    "similarity": Fact(lambda panel, *rows: f"{round(1 - _distance(panel, *rows), 2):g}", 2, is_answer=True),
    "scale": Fact(_scale, 1),
    "weight": Fact(_weight, 1),
    "entropy": Fact(lambda panel: _bits(panel, panel.model.data.attributes[0].name, "prior")),
    "gain": Fact(partial(_bits, part="gain"), 1),
    "split information": Fact(partial(_bits, part="split"), 1),
    "gain ratio": Fact(partial(_bits, part="ratio"), 1),
    "heaviest attributes": Fact(_heaviest),
    "score": Fact(lambda panel: panel.once(_left_out)),
    "training score": Fact(lambda panel: panel.once(_training)),
    "held-out score": Fact(lambda panel: panel.once(_held_out)),
    "score before learning": Fact(lambda panel: panel.once(_before_learning)),
    "score by": Fact(_by_scheme, 2),
    "recall": Fact(lambda panel: spell_score(panel.once(_caught).recall, True, 0)),
    "precision": Fact(lambda panel: spell_score(panel.once(_caught).precision, True, 0)),
    "true error": Fact(lambda panel: panel.error(panel.once(_true_error))),
    "bayes error": Fact(lambda panel: panel.error(panel.truth.bayes_error)),
    "twice bayes error": Fact(lambda panel: panel.error(2 * panel.truth.bayes_error)),
    "bias": Fact(lambda panel: f"{panel.once(samples.bias_and_variance, panel.projection.map_model)[0]:.0%}"),
    "variance": Fact(
        lambda panel: f"{panel.once(samples.bias_and_variance, panel.projection.map_model)[1]:.0%}"
    ),
    "largest n": Fact(lambda panel: f"{panel.once(samples.error_against_n).sizes[-1]:,}"),
    "error at largest n": Fact(_final_error, 1),
    "metric properties": Fact(lambda panel: panel.once(_properties), is_answer=True),
    "nearest over farthest": Fact(lambda panel: f"{panel.once(_concentration):.0%}"),
    "same map": Fact(_same_map),
    "timed queries": Fact(lambda panel: f"{panel.once(centroids.timings).queries:,}"),
    "knn training time": Fact(lambda panel: spell_seconds(panel.once(centroids.timings).lazy.training)),
    "knn predicting time": Fact(lambda panel: spell_seconds(panel.once(centroids.timings).lazy.predicting)),
    "centroid training time": Fact(lambda panel: spell_seconds(panel.once(centroids.timings).eager.training)),
    "centroid predicting time": Fact(
        lambda panel: spell_seconds(panel.once(centroids.timings).eager.predicting)
    ),
}
