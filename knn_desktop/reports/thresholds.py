"""What a threshold catches and costs, on rows that took no part in fitting it."""

from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.learning.cross_validation import honest_predictions
from knn_desktop.engine.learning.threshold import is_fitted
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.reports.text_tables import cost_sentence


def needs_refitting(found: Predictions) -> bool:
    """Whether the threshold was fitted to the very rows that these predictions score."""
    return found.score.optimistic and is_fitted(found.settings)


def refitted(model: Predictor, found: Predictions, progress: Progress = no_progress) -> Predictions | None:
    """Returns predictions whose threshold was fitted without their rows, if `found` are not such."""
    return honest_predictions(model.data, model.settings, 0, progress) if needs_refitting(found) else None


def cost_text(found: Predictions, held_out: Predictions | None) -> str:
    """Returns what is caught and what that costs: of the `refitted` predictions, if there are any."""
    shown = held_out or found
    sentence = cost_sentence(shown.caught, shown.positive_name, shown.sampled)
    if held_out:
        return f"{sentence} Counted in folds that each fit the threshold again."
    return f"{sentence} This is {found.score.caveat}." if found.score.optimistic else sentence
