"""What a threshold catches and costs, on rows that took no part in fitting it."""

from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.learning.cross_validation import honest_predictions
from knn_desktop.engine.learning.threshold import is_fitted
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.reports.text_tables import cost_sentence


def refitted(model: Predictor, found: Predictions, progress: Progress = no_progress) -> Predictions | None:
    """Returns predictions whose threshold was fitted without their rows, if `found` are not such."""
    has_seen_rows = found.score.optimistic and is_fitted(found.settings)
    return honest_predictions(model.data, model.settings, 0, progress) if has_seen_rows else None


def cost_text(found: Predictions) -> str:
    """Returns what is caught, what that costs, and how far the counts can be trusted."""
    sentence = cost_sentence(found.caught, found.positive_name, found.sampled)
    if found.score.optimistic:
        return f"{sentence} This is {found.score.caveat}."
    if is_fitted(found.settings) and not found.are_queries:
        return f"{sentence} Counted in folds that each fit the threshold again."
    return sentence
