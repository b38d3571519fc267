"""Fits the threshold at which a given share of the positive class is caught."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS, sample_of
from knn_desktop.engine.evaluation.all_k import answers_by_k
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, visit_rows
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.sampling import scored_sample
from knn_desktop.engine.evaluation.scores import percent, spell_score
from knn_desktop.engine.evaluation.thresholds import Roc
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

USUAL_RECALL = 0.9
NO_K = "No k up to 1,000 reaches it; equal votes or a wider kernel may."
K_RANGES = np.r_[2:20, 20:50:5, 50:251:10], np.r_[300:1001:50]
"""Tried in turn, since the depth of the search sets its cost."""
OTHER_ROWS = 2000
"""The false alarms at each k are counted among at most so many."""
ABOUT_AS_FEW = 1.1
"""A smaller k is preferred if it gives at most so many times the fewest false alarms."""


def fit_threshold(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    """Returns the highest threshold whose held-out recall is `settings.recall`, raising k if it must."""
    recall = settings.recall or USUAL_RECALL
    model = Predictor(data, replace(settings, recall=recall))
    roc = left_out_predictions(model, stage(progress, 0, 3), SCORED_ROWS).roc
    is_short = roc is not None and not roc.can_catch(recall)
    if is_short and (k := k_for(model, recall, stage(progress, 1, 3))):
        model = model.with_settings(replace(model.settings, k=k))
        roc = left_out_predictions(model, stage(progress, 2, 3), SCORED_ROWS).roc
    return settings if roc is None else replace(model.settings, threshold=roc.threshold_for(recall))


def fitted_to(trained: Predictor, whole: Predictor, rows: Ints, shares: Floats) -> Predictor:
    """Returns a fold's model with the threshold at which these held-out shares have the wanted recall."""
    roc = Roc.of(shares, whole.targets[rows] == whole.positive, np.ones(len(rows)))
    threshold = roc.threshold_for(whole.settings.recall or USUAL_RECALL) if roc else None
    return trained.with_settings(
        replace(trained.settings, positive=whole.settings.positive, threshold=threshold)
    )


def is_fitted(settings: Settings) -> bool:
    """Whether the threshold in force is one that `fit_threshold` chose from the targets."""
    return settings.threshold is not None and settings.threshold != settings.unlearned().threshold


def k_for(model: Predictor, recall: float, progress: Progress = no_progress) -> int | None:
    """Returns a k above the model's that reaches the recall with about the fewest false alarms, if any does.

    The least such k is seldom the best, since there a single vote raises the alarm.
    """
    rows, voters = _searched_rows(model), len(model.voting_rows)
    is_positive = model.targets[rows] == model.positive
    for number, ks in enumerate(K_RANGES):
        ks = np.unique(ks.clip(max=voters))
        if len(ks := ks[ks > (model.k or voters)]):
            shares = _shares_by_k(model, rows, ks, stage(progress, number, len(K_RANGES)))
            rates = np.array([_false_alarms(each, is_positive, recall) for each in shares.T])
            if np.isfinite(rates.min()):
                return int(ks[(rates <= ABOUT_AS_FEW * rates.min()).argmax()])
    return None


def notes_on(old: Predictor, new: Predictor) -> list[str]:
    """Returns sentences on a recall that the old k, or even the new one, cannot reach."""
    recall = new.settings.recall or USUAL_RECALL
    if new.settings.k == old.settings.k:
        return [f"{note} {NO_K}"] if (note := shortfall(new, recall)) else []
    return [
        *filter(None, [shortfall(old, recall)]),
        f"So k was raised to {new.settings.k}, which reaches {percent(recall)}.",
    ]


def shortfall(model: Predictor, recall: float, progress: Progress = no_progress) -> str:
    """Returns a sentence if no threshold has this recall at the model's k, and else nothing."""
    roc = left_out_predictions(model, progress, SCORED_ROWS).roc
    if roc is None or roc.can_catch(recall):
        return ""
    most, name = spell_score(roc.most_recall, True), model.class_names[model.positive]
    return (
        f"At k = {model.settings.k or 'all'}, at most {most} of “{name}” can be caught: the rest get no vote."
    )


def _searched_rows(model: Predictor) -> Ints:
    """All the positive rows that the threshold is fitted on, and a sample of the others."""
    rows = scored_sample(model, SCORED_ROWS)
    is_positive = model.targets[rows] == model.positive
    return np.union1d(rows[is_positive], sample_of(rows[~is_positive], OTHER_ROWS))


def _shares_by_k(model: Predictor, rows: Ints, ks: Ints, progress: Progress) -> Floats:
    shares = np.empty((len(rows), len(ks)))

    def keep(block: LeftOut) -> None:
        shares[block.positions] = answers_by_k(block.without_copies, block.settings, ks, model.positive)

    visit_rows(model, rows, int(ks[-1]), keep, held_out_groups(model), progress)
    return shares


def _false_alarms(shares: Floats, is_positive: Mask, recall: float) -> float:
    """Returns the false positive rate at this recall; infinity if it is out of reach."""
    roc = Roc.of(shares, is_positive, np.ones(len(shares)))
    if roc is None or not roc.can_catch(recall):
        return np.inf
    return float(roc.false_positive_rates[roc.point_of(roc.threshold_for(recall))])
