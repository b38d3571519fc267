"""Scores as text, the same in the window, on a terminal and in a report. Tables start with a header."""

from knn_desktop.engine.evaluation.curves import Curve
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.scores import Score, spell_score
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.cross_validation import LearningResult
from knn_desktop.figures.captions import copies_remark, scored_rows
from knn_desktop.wording import counted

Rows = list[tuple[str, ...]]


def capitalized(name: str) -> str:
    """The name with a capital first letter. Unlike str.capitalize, it leaves "RMSE" as it is."""
    return name[0].upper() + name[1:]


def score_notes(score: Score) -> list[str]:
    """Sentences on whatever sets the score apart from the textbook's."""
    notes = []
    if score.is_balanced:
        notes.append(
            "The classes are balanced, so the score is balanced accuracy: the mean of their recalls."
        )
    if score.copies:
        effect = "Each row is held out with its copies" if score.copies_together else "They flatter the score"
        notes.append(f"The table has {counted(score.copies, 'copied row')}. {effect}.")
    if score.unscored:
        notes.append(f"Not scored: {counted(score.unscored, 'row')} with no known attribute.")
    if score.sampled and score.is_accuracy:
        notes.append("The sample favors rare classes. The counts are its own, and the scores are corrected.")
    return notes


def curve_title(curve: Curve) -> str:
    return f"{capitalized(curve.name)} against {curve.setting}"


def curve_note(curve: Curve) -> str:
    """What the curve shows, and from which rows."""
    note = f"The {curve.name} for each {curve.setting}, on {scored_rows(curve)}."
    if curve.sampled:
        note += " These are estimates, so they can differ a little from a score on more rows."
    if curve.without_copies is not None:
        note += f" The table has {counted(curve.copies, 'copied row')}; the best is chosen without them."
    return note


def baseline_row(curve: Curve) -> tuple[str, str]:
    """The baseline's name, and its value in the unit of the score."""
    name = "Always the largest class" if curve.is_accuracy else "RMSE of always the mean"
    name = "Always one class, balanced" if curve.is_balanced else name
    return name, curve.spell(curve.baseline)


def summary_rows(found: Predictions) -> Rows:
    score = found.score
    low, high = map(score.spell, score.interval)
    rows: Rows = [
        ("Score", "Value"),
        (capitalized(score.name), score.spell(score.value)),
        ("95% interval", f"{low} to {high}"),
    ]
    if not score.is_accuracy:
        return [*rows, ("MAE", score.spell(found.mae)), ("R²", spell_score(found.r2, False))]
    other = score.as_balanced(not score.is_balanced)
    rows.append((capitalized(other.name), spell_score(other.value, True)))
    return rows + ([("Area under ROC", f"{found.roc.area:.3f}")] if found.roc else [])


def class_rows(found: Predictions) -> Rows:
    shares = zip(found.class_names, found.precision, found.recall, found.f1, strict=True)
    rows = [(name, *(spell_score(share, True) for share in three)) for name, *three in shares]
    return [("Class", "Precision", "Recall", "F1"), *rows]


def confusion_rows(found: Predictions) -> Rows:
    counts = zip(found.class_names, found.confusion.tolist(), strict=True)
    return [("Actual ↓ Predicted →", *found.class_names), *((name, *map(str, row)) for name, row in counts)]


def _weight_rows(outcome: LearningResult) -> Rows:
    """The attributes and their weights, heaviest first."""
    heading = "Influence" if outcome.settings.has_learned_space else "Weight"
    ranked = sorted(outcome.weights.items(), key=lambda item: -item[1])
    return [("Attribute", heading), *((name, f"{weight:.3g}") for name, weight in ranked)]


def _kept_rows(outcome: LearningResult) -> Rows:
    rows = [(name, f"{kept:,}", f"{total:,}") for name, (kept, total) in outcome.kept_by_class.items()]
    return [("Class", "Kept", "Of"), *rows]


def _trial_rows(outcome: LearningResult) -> Rows:
    rows: Rows = [
        ("Metric", "Scaling", "Weighting", "k", "Balanced" if outcome.after.is_balanced else "Score")
    ]
    for trial in outcome.trials:
        settings = trial.settings
        metric, weighting = METRICS[settings.metric], WEIGHTINGS[settings.weighting]
        scaling = "–" if metric.scaling or settings.has_learned_space else SCALINGS[settings.scaling].label
        score = outcome.after.spell(trial.score)
        rows.append((metric.label, scaling, weighting.label, str(settings.k), score))
    return rows


def held_out_notes(outcome: LearningResult) -> list[str]:
    """Short sentences on the rows behind the scores before and after."""
    score = outcome.after
    notes = [f"Scored on {scored_rows(score)}" if score.sampled else "", copies_remark(score)]
    return [f"{capitalized(note)}." for note in notes if note]


def importance_rows(importance: dict[str, float], score: Score) -> Rows:
    """How much worse the held-out score is with each attribute shuffled."""
    rows = [(name, score.spell(max(harm, 0))) for name, harm in importance.items()]
    return [("Attribute", "Score lost when shuffled"), *rows]


def outcome_rows(outcome: LearningResult) -> Rows:
    """What a method found, in the form that suits it; only a header if there is nothing to list."""
    if outcome.trials:
        return _trial_rows(outcome)
    if outcome.importance:
        return importance_rows(outcome.importance, outcome.after)
    return _kept_rows(outcome) if outcome.kept_by_class else _weight_rows(outcome)
