"""Scores as rows of text, the same in the window and on a terminal. The first row is the header."""

from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.score import spell_score
from knn_desktop.engine.learning.nested import Outcome
from knn_desktop.engine.metrics import METRICS
from knn_desktop.engine.scalings import SCALINGS
from knn_desktop.engine.weightings import WEIGHTINGS

Rows = list[tuple[str, ...]]


def summary_rows(found: Predictions) -> Rows:
    score = found.score
    low, high = (spell_score(end, score.is_accuracy) for end in score.interval)
    rows: Rows = [
        ("Score", "Value"),
        ("Accuracy" if score.is_accuracy else "RMSE", spell_score(score.value, score.is_accuracy)),
        ("95% interval", f"{low} to {high}"),
    ]
    if not score.is_accuracy:
        return [*rows, ("MAE", spell_score(found.mae, False)), ("R²", spell_score(found.r2, False))]
    rows.append(("Balanced accuracy", spell_score(found.balanced_accuracy, True)))
    return rows + ([("Area under ROC", f"{found.roc.area:.3f}")] if found.roc else [])


def class_rows(found: Predictions) -> Rows:
    shares = zip(found.class_names, found.precision, found.recall, found.f1, strict=True)
    rows = [(name, *(spell_score(share, True) for share in three)) for name, *three in shares]
    return [("Class", "Precision", "Recall", "F1"), *rows]


def confusion_rows(found: Predictions) -> Rows:
    counts = zip(found.class_names, found.confusion.tolist(), strict=True)
    return [("Actual ↓ Predicted →", *found.class_names), *((name, *map(str, row)) for name, row in counts)]


def weight_rows(outcome: Outcome) -> Rows:
    """Heaviest first."""
    heading = "Influence" if outcome.settings.has_learned_space else "Weight"
    ranked = sorted(outcome.weights.items(), key=lambda item: -item[1])
    return [("Attribute", heading), *((name, f"{weight:.3g}") for name, weight in ranked)]


def kept_rows(outcome: Outcome) -> Rows:
    rows = [(name, f"{kept:,}", f"{total:,}") for name, (kept, total) in outcome.kept_by_class.items()]
    return [("Class", "Kept", "Of"), *rows]


def trial_rows(outcome: Outcome) -> Rows:
    rows: Rows = [("Metric", "Scaling", "Weighting", "k", "Score")]
    for trial in outcome.trials:
        settings = trial.settings
        metric, weighting = METRICS[settings.metric], WEIGHTINGS[settings.weighting]
        scaling = "–" if metric.scaling or settings.has_learned_space else SCALINGS[settings.scaling].label
        score = spell_score(trial.score, outcome.after.is_accuracy)
        rows.append((metric.label, scaling, weighting.label, str(settings.k), score))
    return rows


def outcome_rows(outcome: Outcome) -> Rows:
    """What a method found, in the form that suits it; only a header if there is nothing to list."""
    if outcome.trials:
        return trial_rows(outcome)
    return kept_rows(outcome) if outcome.kept_by_class else weight_rows(outcome)
