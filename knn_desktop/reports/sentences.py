"""Sentences on a vote, on what makes rows alike, on a blank map and on Auto's gain; a picture's headline."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import NUMBER_KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.distance_terms import DistanceTerms, majority_size, vote_shares
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.learning.cross_validation import LearningResult
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.captions import ProjectionScores, projection_scores
from knn_desktop.figures.scene import Comparison, Scene
from knn_desktop.wording import capitalized, counted, listed, spell_prediction

MOST_NAMED = 4
FEW_VOTERS = 10


def read_as_numbers(class_names: Iterable[str]) -> bool:
    """Whether any name starts like a number, so that the target's name must go with it."""
    return any(re.match(r"[-−+<>≤≥.]*\d", name) for name in class_names)


def _counts_rows(model: Predictor) -> bool:
    """Whether a class's total is a number of rows."""
    return model.settings.weighting == "uniform" and not model.settings.balance


def vote_sentence(vote: Explanation, model: Predictor) -> str:
    """The vote in words: "3 sea bass, 1 eel, 1 salmon ⇒ sea bass", or "4 for 0, 1 for 1 ⇒ Survived 0"."""
    neighbors = counted(len(vote), "neighbor")
    if model.data.has_values:
        return f"{neighbors} ⇒ {model.data.target} {vote_answer(vote, model.data)}"
    if not vote.totals:
        return neighbors
    whole = sum(vote.totals.values())
    # Two numbers side by side would read as one.
    link, answer = (" for ", f"{model.data.target} ") if read_as_numbers(model.class_names) else (" ", "")
    parts = [
        (f"{round(total, 2):g}" if _counts_rows(model) else f"{total / whole:.0%}") + link + name
        for name, total in list(vote.totals.items())[:MOST_NAMED]
    ]
    more = ", …" if len(vote.totals) > MOST_NAMED else ""
    return f"{', '.join(parts)}{more} ⇒ {answer}{vote_answer(vote, model.data)}"


def vote_remark(vote: Explanation, model: Predictor) -> str:
    """What was unusual about the vote; often nothing."""
    remarks = [threshold_remark(vote, model)] if model.settings.threshold and vote.totals else []
    if model.settings.balance and vote.totals:
        remarks.append("The shares are balanced by class size.")
    if vote.tie_broken_by == "nearest":
        remarks.append("A tie, broken by the nearest neighbor.")
    elif vote.tie_broken_by == "name":
        remarks.append("A tie, at equal distances too; the first name wins.")
    if model.k is None:
        remarks.append(f"All {len(vote):,} rows voted." if len(vote) > 1 else "The only row voted.")
    elif len(vote) > model.k:
        remarks.append(f"{int((vote.shares < 1).sum()):,} rows at one distance share the last place.")
    if model.settings.weighting != "uniform" and len(vote) > (1 if model.settings.is_auto else FEW_VOTERS):
        most = majority_size(vote_shares(vote, model))
        among = "" if model.k is None else f" of the {len(vote):,}"
        remarks.append(
            f"{counted(most, 'row')}{among} {'carries' if most == 1 else 'carry'} most of the vote."
        )
    return " ".join(remarks)


def threshold_remark(vote: Explanation, model: Predictor) -> str:
    """Such as "“Yes” has 4%, and wins from 3.7%." """
    name, threshold = model.class_names[model.positive], model.settings.threshold or 0
    share = vote.totals.get(name, 0) / sum(vote.totals.values())
    has_won = next(iter(vote.totals)) == name
    # With enough digits that a share under the threshold does not read as equal to it.
    spellings = (f"{100 * share:.{digits}g}%" for digits in range(3, 12))
    spelled = next(each for each in spellings if has_won or float(each[:-1]) < 100 * threshold)
    return f"“{name}” has {spelled}, {'and wins from' if has_won else 'but needs'} {percent(threshold)}."


def vote_answer(vote: Explanation, data: Dataset) -> str:
    """The winning class, or the value."""
    target = data.target_column
    if target is None or vote.prediction is None:
        return ""
    return next(iter(vote.totals)) if vote.totals else spell_prediction(target, float(vote.prediction))


def vote_support(vote: Explanation, model: Predictor) -> str:
    """How much of the vote the winning class has: "3 of 5", or "62%" if votes differ in weight."""
    if not vote.totals:
        return ""
    own, whole = next(iter(vote.totals.values())), sum(vote.totals.values())
    return f"{round(own, 2):,g} of {round(whole):,}" if _counts_rows(model) else f"{own / whole:.0%}"


def vote_verdict(vote: Explanation, data: Dataset) -> str:
    """The answer, with the target's name if it is a number."""
    answer = vote_answer(vote, data)
    return f"{data.target} {answer}" if answer and (data.has_values or read_as_numbers([answer])) else answer


def likeness(breakdown: DistanceTerms, row: int) -> str:
    """What makes one of the rows near, and what keeps it from being nearer."""
    shares, differences = breakdown.shares[:, row], breakdown.differences[:, row]
    compared = np.flatnonzero(~np.isnan(shares))
    if not len(compared):
        return "nothing to compare"
    ranked = compared[np.argsort(shares[compared] + differences[compared] * 1e-12, kind="stable")]
    names = [breakdown.columns[at].name for at in ranked]
    equal = int((differences[compared] == 0).sum())
    if equal == len(compared):
        skipped = [breakdown.columns[at].name for at in np.flatnonzero(np.isnan(shares))]
        return f"equal in all, leaving out {listed(skipped, 2)}" if skipped else "equal in all"
    if len(names) == 1:
        return f"differs in {listed(names)}"
    near = f"equal in {listed(names[:equal], 1)}" if equal else f"closest in {listed(names[:1])}"
    return f"{near}; farthest in {listed(names[-1:])}"


def auto_likeness(breakdown: DistanceTerms, usual_terms: Floats, row: int) -> str:
    """After Auto: the attributes in which a row is nearer than rows usually are, and the trend's share."""
    assert breakdown.trend_shares is not None
    names, terms = [column.name for column in breakdown.columns], breakdown.terms[:, row]
    if not breakdown.distances[row]:
        return "equal in all that Auto uses"
    savings = usual_terms - terms
    near = [names[at] for at in np.argsort(-savings, kind="stable")[:2] if savings[at] > 0]
    farthest = names[int(terms.argmax())]
    parts = [
        f"near by {listed(near)}" if near else "",
        "" if farthest in near else f"farthest in {listed([farthest])}",
        f"the trend is {breakdown.trend_shares[row]:.0%} of its distance",
    ]
    return "; ".join(filter(None, parts))


def map_caution(projection: Projection) -> str:
    """One line on why the map is blank or flat, or nothing if the metric suits the axes."""
    metric, drawn = METRICS[projection.map_model.settings.metric], projection.map_model.data.attributes
    label = metric.label
    if not projection.has_map:
        return f"Components cannot show {label} distance, so there is no map. Click a row for its vote."
    measured = [column for column in drawn if column.kind in NUMBER_KINDS]
    if metric.is_angular and len(drawn) == 1 and measured:
        return f"{label} sees only the sign of a single attribute, so most rows tie. Try Euclidean."
    if not metric.only_counts or not measured:
        return ""
    asks = "is 0" if metric.compares == "presence" else "is equal"
    if len(measured) < len(drawn):
        return f"{label} asks only if a number {asks}, so the map follows one axis. Try Gower."
    return f"{label} asks only if a number {asks}, so the map is flat. Try Gower or Euclidean."


def _told_apart(outcome: LearningResult) -> tuple[str, str]:
    """Returns the scores before and after, with a decimal only if they would read the same without."""
    before, after = outcome.before, outcome.after
    decimals = 1 if before.text == after.text else 0
    return before.spell(before.value, decimals), after.spell(after.value, decimals)


def score_change(outcome: LearningResult) -> str:
    """Such as "79% → 83%" or "RMSE 4.1 → 3.2"."""
    return ("" if outcome.after.is_accuracy else f"{outcome.after.name} ") + " → ".join(_told_apart(outcome))


def no_improvement(outcome: LearningResult) -> str:
    before, after = _told_apart(outcome)
    return (
        f"Auto does not beat the current settings, so nothing changes. On {outcome.after.held_out_rows} its "
        f"{outcome.after.name} is {after}, and in the same five folds theirs is {before}."
    )


def with_verdict(picture: Scene | Comparison, progress: Progress = no_progress) -> Scene | Comparison:
    """The picture with a headline, or with one for each panel."""
    if isinstance(picture, Scene):
        scores, verdict = projection_scores(picture.projection, progress, SCORED_ROWS), _verdict(picture)
        if verdict:
            return replace(picture, headline=f"{verdict}\n{vote_and_score(picture, scores)}")
        return replace(picture, headline=vote_and_score(picture, scores).removesuffix("."))
    # As in the window: if any panel balances the classes, all go by balanced accuracy.
    is_balanced, scenes = any(scene.projection.model.settings.balance for scene in picture.scenes), []
    for scene in picture.scenes:
        scores = projection_scores(scene.projection, progress, SCORED_ROWS)
        score = (scores.as_balanced() if is_balanced else scores).brief if scores else ""
        scenes.append(replace(scene, headline="\n".join(filter(None, [_verdict(scene), score]))))
    return replace(picture, scenes=tuple(scenes))


def vote_and_score(scene: Scene, scores: ProjectionScores | None) -> str:
    """Up to two sentences."""
    sentences = [f"{capitalized(scores.text)}."] if scores else []
    if scene.vote:
        sentences.insert(0, f"At the probe: {vote_sentence(scene.vote, scene.projection.map_model)}.")
    return " ".join(sentences)


def _verdict(scene: Scene) -> str:
    """Such as "sea bass, 3 of 5"; nothing without a probe."""
    vote, model = scene.vote, scene.projection.map_model
    return (
        ", ".join(filter(None, [vote_verdict(vote, model.data), vote_support(vote, model)])) if vote else ""
    )
