"""What the window's technical words mean, for whoever points at one."""

import re
from collections.abc import Iterator

_LEFT_OUT = (
    "Leave-one-out: each row is predicted from all the others, as if it were new. "
    "The score says how often, or how closely, that comes out right."
)
_HELD_OUT = "Held out: the rows that are scored were set aside while the model was fitted and tuned."
_BASELINE = "The baseline ignores the attributes and gives every row the same answer. A model should beat it."
GLOSSARY = {
    "leave-one-out": _LEFT_OUT,
    "each row left out": _LEFT_OUT,
    "predicting later ones": "The rows are cut into six blocks of time, and each of the last five is "
    "predicted from the rows before it, as a forecast must be.",
    "held-out": _HELD_OUT,
    "held out": _HELD_OUT,
    "always guessing": _BASELINE,
    "baseline": _BASELINE,
    "optimistic": "Optimistic: something was chosen by looking at these very rows, so new rows will "
    "probably score worse.",
    "biased": "Biased: the rows that vote were picked by looking at these very rows, so the score can err "
    "either way.",
    "honest": "Honest: whatever was learned is learned again without the rows that it is scored on.",
    "balanced": "Balanced accuracy is the mean of each class's own accuracy, so a rare class counts as much "
    "as a common one.",
    "RMSE": "Root mean squared error: the typical size of an error, in the target's unit. Large errors "
    "count extra.",
    "MAE": "Mean absolute error: the average size of an error, in the target's unit.",
    "R²": "R² is the share of the target's variance that the predictions explain: 1 is perfect, and 0 is no "
    "better than the mean.",
    "F1": "F1 is the harmonic mean of precision and recall: high only if the positive class is both found "
    "and rarely claimed wrongly.",
    "AUC": "AUC is how often a positive row gets a higher probability than another row. 0.5 is chance.",
    "Brier score": "The Brier score is the mean squared error of a probability. Lower is better.",
    "precision": "Precision: of the rows that are given a class, the share that have it.",
    "recall": "Recall: of the rows that have a class, the share that are given it.",
    "map of": "The map is kNN on the two axes alone. The score before it uses every attribute.",
    "estimate": "An estimate from a sample of the rows, with its 95% interval, until every row is scored.",
    "copies": "Copies are rows that are equal in every attribute. Left out singly, each would be predicted "
    "by its twin.",
    "folds": "The rows are split into parts, called folds. Each is predicted from the others in turn.",
    "components": "Principal components are the directions in which the rows spread most, by all attributes.",
}
_TERMS = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, GLOSSARY))})(?!\w)", re.IGNORECASE)
_MEANINGS = {term.casefold(): meaning for term, meaning in GLOSSARY.items()}


def terms_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields where each term of the glossary starts and ends in the text, and its meaning."""
    for found in _TERMS.finditer(text):
        if meaning := _MEANINGS.get(found[0].casefold()):
            yield *found.span(), meaning
