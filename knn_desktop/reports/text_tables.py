"""Scores as text, the same in the window, on a terminal and in a report. Tables start with a header."""

from knn_desktop.engine.evaluation.curves import Curve
from knn_desktop.engine.evaluation.predictions import Caught, Predictions
from knn_desktop.engine.evaluation.scores import Score, spell_score
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.cross_validation import LearningResult
from knn_desktop.engine.learning.rivals import Rival, RivalScores
from knn_desktop.engine.learning.threshold import is_fitted
from knn_desktop.figures.captions import copies_remark, scored_rows
from knn_desktop.wording import capitalized, counted, quoted

Rows = list[tuple[str, ...]]
BALANCED_NOTE = "The probabilities are balanced: as if all classes were equally common."


def score_notes(score: Score) -> list[str]:
    """Sentences on whatever sets the score apart from the textbook's."""
    notes = []
    if score.is_balanced:
        notes.append("The score is balanced accuracy: the mean of the classes’ recalls.")
    if score.by_time:
        notes.append(
            f"Each of the later blocks of {quoted(score.by_time)} is predicted from the rows before it."
        )
    if score.group:
        notes.append(f"The rows of each {quoted(score.group)} are held out together.")
    if score.copies:
        effect = "Each row is held out with its copies" if score.copies_together else "They flatter the score"
        notes.append(f"The table has {counted(score.copies, 'copied row')}. {effect}.")
    if score.unscored:
        notes.append(f"Not scored: {counted(score.unscored, 'row')} with no known attribute.")
    if score.sampled and score.measure.for_classes:
        notes.append("The sample favors rare classes. The counts are its own, and the scores are corrected.")
    return notes


def curve_note(curve: Curve) -> str:
    """What the curve shows, and from which rows."""
    note = f"The {curve.name} for each {curve.setting}, on {scored_rows(curve)}."
    if curve.sampled:
        note += " These are estimates, so they can differ a little from a score on more rows."
    if curve.without_copies is not None:
        note += f" The table has {counted(curve.copies, 'copied row')}; the best is chosen without them."
    return note


def summary_rows(found: Predictions) -> Rows:
    """Every score that suits the predictions, the model's own first, each beside its baseline."""
    rows: Rows = [("Score", "Value", "95% interval", "Baseline")]
    for score in found.scores:
        interval = " to ".join(map(score.spell, score.interval))
        rows.append((score.measure.label, score.spell(score.value), interval, score.spell(score.baseline)))
    return rows if found.class_names else [*rows, ("R²", spell_score(found.r2, False), "", "0")]


def summary_note(found: Predictions) -> str:
    """What the baseline is, and which class the scores are about."""
    note = f"The baseline is the {found.score.name} of guessing {found.score.measure.guessing} every time."
    if not found.singles_out_positive:
        return note
    note += f" F1, AUC and the Brier score set “{found.positive_name}” against the other rows."
    return note + (f" {BALANCED_NOTE}" if found.settings.balance else "")


def cost_sentence(caught: Caught, positive: str, is_estimate: bool = False) -> str:
    """What the predictions catch of the positive class, and what that costs."""
    hits, positives, _, negatives = (f"{count:,.0f}" for count in caught)
    recall, rate, precision = (
        spell_score(share, True) for share in (caught.recall, caught.false_positive_rate, caught.precision)
    )
    about = "about " if is_estimate else ""
    catches = f"{about}{hits} of {positives} “{positive}” ({recall})"
    cost = f"{about}{counted(round(caught.false_alarms), 'false alarm')} in {negatives} others ({rate})"
    return f"Catches {catches}, for {cost}." + (
        f" {precision} of its alarms are right." if caught.hits else ""
    )


def cost_text(found: Predictions) -> str:
    """Returns what is caught, what that costs, and how far the counts can be trusted."""
    sentence = cost_sentence(found.caught, found.positive_name, found.sampled)
    if found.score.optimistic:
        return f"{sentence} This is {found.score.caveat}."
    if is_fitted(found.settings) and not found.are_queries:
        return f"{sentence} Counted in folds that each fit the threshold again."
    return sentence


def class_rows(found: Predictions) -> Rows:
    shares = zip(found.class_names, found.precision, found.recall, found.f1, strict=True)
    rows = [(name, *(spell_score(share, True) for share in three)) for name, *three in shares]
    return [("Class", "Precision", "Recall", "F1"), *(rows[each] for each in found.listed)]


def confusion_rows(found: Predictions) -> Rows:
    names, matrix = found.listed_confusion
    counts = zip(names, matrix.tolist(), strict=True)
    return [("Actual ↓ Predicted →", *names), *((name, *map(str, row)) for name, row in counts)]


def _weight_rows(outcome: LearningResult) -> Rows:
    """The attributes and their weights, heaviest first."""
    heading = "Influence" if outcome.settings.has_learned_space else "Weight"
    ranked = sorted(outcome.weights.items(), key=lambda item: -item[1])
    return [("Attribute", heading), *((name, f"{weight:.3g}") for name, weight in ranked)]


def _information_rows(outcome: LearningResult) -> Rows:
    """The textbook's table in bits, heaviest first. The last column is the weight."""
    is_ratio = outcome.method == "gain-ratio"
    rows: Rows = [("Attribute", "H(class)", "H(class | a)", "Gain", "Split info", "Ratio")]
    for name, each in sorted(outcome.information.items(), key=lambda item: -outcome.weights.get(item[0], 0)):
        numbers = each.prior, each.remainder, each.gain, each.split, each.ratio
        rows.append((name, *(f"{number:z.3f}" for number in numbers)))
    return rows if is_ratio else [row[:4] for row in rows]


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
    notes.insert(0, f"Held out by {score.group}" if score.group else "")
    notes.insert(0, "Earlier rows predict later ones" if score.by_time else "")
    return [f"{capitalized(note)}." for note in notes if note]


def importance_rows(importance: dict[str, float], score: Score) -> Rows:
    """How much worse the held-out score is with each attribute shuffled."""
    rows = [(name, score.spell(max(harm, 0))) for name, harm in importance.items()]
    return [("Attribute", "Score lost when shuffled"), *rows]


def outcome_rows(outcome: LearningResult) -> Rows:
    """What a method found, in the form that suits it; only a header if there is nothing to list."""
    if outcome.trials:
        return _trial_rows(outcome)
    if outcome.information:
        return _information_rows(outcome)
    if outcome.importance:
        return importance_rows(outcome.importance, outcome.after)
    return _kept_rows(outcome) if outcome.kept_by_class else _weight_rows(outcome)


def _gap(score: Score, difference: float, signed: bool = True) -> str:
    """A difference of scores; of percentages, in points."""
    size = score.spell(abs(difference)).removesuffix("%")
    return ("−" if difference < 0 else "+") + size if signed else size


def rival_rows(found: RivalScores) -> Rows:
    own = found.own.score
    rows: Rows = [
        ("Model", capitalized(own.name), "Difference", "95% interval"),
        ("kNN", own.spell(own.value), "", ""),
    ]
    for rival in found.rivals.values():
        interval = " to ".join(_gap(own, edge) for edge in rival.interval)
        rows.append(
            (rival.label, own.spell(rival.predictions.score.value), _gap(own, rival.difference), interval)
        )
    return rows


def rival_verdict(found: RivalScores) -> str:
    """Says who wins, such as "The random forest beats kNN, by 4.1 points of accuracy"."""
    own = found.own.score
    better, level, worse = ([r for r in found.rivals.values() if r.standing == sign] for sign in (1, 0, -1))

    def named(rivals: list[Rival]) -> str:
        return " and ".join(f"the {rival.label.lower()}" for rival in rivals)

    def margins(rivals: list[Rival]) -> str:
        sizes = " and ".join(_gap(own, rival.difference, signed=False) for rival in rivals)
        return f"by {sizes} {'points of' if own.spell(own.value).endswith('%') else 'in'} {own.name}"

    sentences = []
    if better:
        sentences.append(
            f"{capitalized(named(better))} beat{'s' if len(better) == 1 else ''} kNN, {margins(better)}."
        )
    if worse:
        sentences.append(f"kNN beats {named(worse)}, {margins(worse)}.")
    if level:
        sentences.append(f"These rows cannot tell kNN from {named(level).replace(' and ', ' or ')}.")
    return " ".join(sentences)


def rival_note(found: RivalScores) -> str:
    """How the scores were made."""
    score = found.own.score
    scheme = f", {score.scheme}" if score.by_time else f", held out by {score.group}" if score.group else ""
    return f"All are scored on the same {found.folds} folds of {scored_rows(score)}{scheme}."
