"""Fits the threshold at which a given share of the positive class is caught."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.evaluation.all_k import answers_by_k
from knn_desktop.engine.evaluation.groups import held_out_groups
from knn_desktop.engine.evaluation.leave_one_out import LeftOut, visit_rows
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.scores import scored_sample, spell_score
from knn_desktop.engine.knn.decision import LEAST_THRESHOLD, reaches
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

USUAL_RECALL = 0.9
NO_K = "No k up to 1,000 reaches it; equal votes or a wider kernel may."
K_RANGES = np.arange(1, 61), np.arange(65, 251, 5), np.arange(275, 1001, 25)
"""Tried in turn, since the depth of the search sets its cost."""


def fit_threshold(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    """Returns the highest threshold whose held-out recall is `settings.recall`, raising k if it must."""
    recall = settings.recall or USUAL_RECALL
    model = Predictor(data, replace(settings, recall=recall))
    roc = left_out_predictions(model, stage(progress, 0, 3), SCORED_ROWS).roc
    is_short = roc is not None and not reaches(np.array(roc.most_recall), recall)
    if is_short and (k := least_k(model, recall, stage(progress, 1, 3))):
        model = model.with_settings(replace(model.settings, k=k))
        roc = left_out_predictions(model, stage(progress, 2, 3), SCORED_ROWS).roc
    return settings if roc is None else replace(model.settings, threshold=roc.threshold_for(recall))


def is_fitted(settings: Settings) -> bool:
    """Whether the threshold in force is one that `fit_threshold` chose from the targets."""
    return settings.threshold is not None and settings.threshold != settings.unlearned().threshold


def least_k(model: Predictor, recall: float, progress: Progress = no_progress) -> int | None:
    """Returns the least k above the model's at which this share of the positive rows get a positive vote."""
    rows, voters = _positive_rows(model), len(model.voting_rows)
    for number, ks in enumerate(K_RANGES):
        ks = np.unique(ks.clip(max=voters))
        if len(ks := ks[ks > (model.k or voters)]):
            is_enough = reaches(
                _most_recalls(model, rows, ks, stage(progress, number, len(K_RANGES))), recall
            )
            if is_enough.any():
                return int(ks[is_enough.argmax()])
    return None


def notes_on(old: Predictor, new: Predictor) -> list[str]:
    """Returns sentences on a recall that the old k, or even the new one, cannot reach."""
    recall = new.settings.recall or USUAL_RECALL
    if new.settings.k == old.settings.k:
        return [f"{note} {NO_K}"] if (note := shortfall(new, recall)) else []
    return [
        *filter(None, [shortfall(old, recall)]),
        f"k = {new.settings.k} is the least that reaches {percent(recall)}.",
    ]


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def shortfall(model: Predictor, recall: float, progress: Progress = no_progress) -> str:
    """Returns a sentence if no threshold has this recall at the model's k, and else nothing."""
    roc = left_out_predictions(model, progress, SCORED_ROWS).roc
    if roc is None or reaches(np.array(roc.most_recall), recall):
        return ""
    most, name = spell_score(roc.most_recall, True), model.class_names[model.positive]
    return (
        f"At k = {model.settings.k or 'all'}, at most {most} of “{name}” can be caught: the rest get no vote."
    )


def _positive_rows(model: Predictor) -> Ints:
    rows = scored_sample(model, SCORED_ROWS)
    return rows[model.targets[rows] == model.positive]


def _most_recalls(model: Predictor, rows: Ints, ks: Ints, progress: Progress) -> Floats:
    is_caught = np.empty((len(rows), len(ks)), bool)

    def keep(block: LeftOut) -> None:
        shares = answers_by_k(block.without_copies, block.settings, ks, model.positive)
        is_caught[block.positions] = reaches(shares, LEAST_THRESHOLD)

    visit_rows(model, rows, int(ks[-1]), keep, held_out_groups(model), progress)
    return np.asarray(is_caught.mean(0))
