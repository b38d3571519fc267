"""A search over the metric, the scaling, the weighting and k."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import stratified_sample
from knn_desktop.engine.evaluation.all_k import answers_by_k
from knn_desktop.engine.evaluation.curves import best_index, k_curve, scores_of_rows, usual_ks, width_curve
from knn_desktop.engine.evaluation.groups import find_groups
from knn_desktop.engine.evaluation.leave_one_out import LeftOut
from knn_desktop.engine.evaluation.sampling import scored_sample
from knn_desktop.engine.evaluation.schemes import strata
from knn_desktop.engine.evaluation.scores import shares_scored
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

TUNED_ROWS = 600
"""Each candidate is scored on at most this many rows, against all the others."""
TUNING_VOTERS = 50_000
"""Tune compares its candidates on a sample of a larger table."""
CURVE_ROWS = 5000
LOCAL_FIT_KS = 6
"""A local polynomial is fitted anew for every k, so fewer are tried."""


@dataclass(frozen=True)
class TuningResult:
    settings: Settings
    score: float
    """Leave-one-out, at the best k. It flatters, because it was chosen for being high."""


def best_k(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    return replace(settings, k=int(k_curve(Predictor(data, settings), None, progress, CURVE_ROWS).best))


def best_width(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    return replace(settings, width=width_curve(Predictor(data, settings), progress, TUNED_ROWS).best)


def tune(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    return trials(data, settings, seed, progress)[0].settings


def trials(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> list[TuningResult]:
    """One for each metric, scaling and weighting, best first; among equals, the more usual first."""
    model = Predictor(data, settings)
    if len(data.labeled) > TUNING_VOTERS:
        kept = stratified_sample(data.labeled, strata(data, data.labeled), TUNING_VOTERS, False, seed)
        data = data.take(kept)
        model = Predictor(data, settings)
    rows, originals = scored_sample(model, TUNED_ROWS, seed), find_groups(data, settings.copies_together)
    spaces = _spaces(model)
    found = []
    for number, each in enumerate(spaces):
        found += _trials_in(Predictor(data, each), rows, originals, stage(progress, number, len(spaces)))
    sign = -1 if model.measure.is_gain else 1
    return sorted(found, key=lambda trial: sign * float(f"{trial.score:.9g}"))


def _spaces(model: Predictor) -> list[Settings]:
    settings, space = model.settings, model.search_space
    has_measures = space.measures.stop > 0
    scalings = sorted(SCALINGS, key=lambda name: name != settings.scaling)
    spaces = []
    for name in sorted(METRICS, key=lambda name: name != settings.metric):
        metric = METRICS[name]
        # Under Chebyshev, one mismatch of categories ties most rows.
        is_blunt = (
            space.of_kind("nominal").any() if metric.p == np.inf else has_measures and metric.only_counts
        )
        if (metric.has_p or is_blunt) and name != settings.metric:
            continue
        is_scaled = has_measures and metric.scaling is None and not settings.has_learned_space
        spaces += [replace(settings, metric=name, scaling=s) for s in scalings[: None if is_scaled else 1]]
    return spaces


def _trials_in(
    model: Predictor, rows: Ints, originals: Ints | None, progress: Progress
) -> list[TuningResult]:
    """One search serves every weighting and every k. A kernel has a width to choose, so it is not tried."""
    ks = usual_ks(model)
    if model.data.has_values and model.settings.degree > 0:
        ks = np.unique(np.linspace(ks[-1] / LOCAL_FIT_KS, ks[-1], LOCAL_FIT_KS).clip(1).astype(np.intp))
    weightings = [name for name, w in WEIGHTINGS.items() if not w.has_width]
    every = [replace(model.settings, weighting=name) for name in weightings]

    def answers(block: LeftOut) -> Floats:
        return np.stack(
            [answers_by_k(block.without_copies, each, ks, shares_scored(model)) for each in every]
        )

    scores = scores_of_rows(model, rows, int(ks[-1]), answers, originals, model.measure, progress)
    indices = [best_index(by_k, model.measure.is_gain) for by_k in scores]
    return [
        TuningResult(replace(each, k=int(ks[index])), float(by_k[index]))
        for each, by_k, index in zip(every, scores, indices, strict=True)
    ]
