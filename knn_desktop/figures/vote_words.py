"""A vote in words."""

import re
from collections.abc import Iterable

from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.model import Model
from knn_desktop.files.wording import counted, spell_prediction

MOST_NAMED = 4


def read_as_numbers(class_names: Iterable[str]) -> bool:
    """Whether any name starts like a number, so that the target's name must go with it."""
    return any(re.match(r"[-−+<>≤≥.]*\d", name) for name in class_names)


def vote_sentence(vote: Explanation, model: Model) -> str:
    """The vote in words: "3 sea bass, 1 eel, 1 salmon ⇒ sea bass", or "4 for 0, 1 for 1 ⇒ Survived 0"."""
    neighbors = counted(len(vote), "neighbor")
    if model.data.has_values:
        return f"{neighbors} ⇒ {model.data.target} {vote_answer(vote, model.data)}"
    if not vote.totals:
        return neighbors
    are_counts = model.settings.weighting == "uniform" and not model.settings.balance
    whole = sum(vote.totals.values())
    # Two numbers side by side would read as one.
    link, answer = (" for ", f"{model.data.target} ") if read_as_numbers(model.class_names) else (" ", "")
    parts = [
        (f"{round(total, 2):g}" if are_counts else f"{total / whole:.0%}") + link + name
        for name, total in list(vote.totals.items())[:MOST_NAMED]
    ]
    more = ", …" if len(vote.totals) > MOST_NAMED else ""
    return f"{', '.join(parts)}{more} ⇒ {answer}{vote_answer(vote, model.data)}"


def vote_remark(vote: Explanation, model: Model) -> str:
    """What was unusual about the vote; often nothing."""
    remarks = []
    if vote.tie_broken_by == "nearest":
        remarks.append("A tie, broken by the nearest neighbor.")
    elif vote.tie_broken_by == "name":
        remarks.append("A tie, at equal distances too; the first name wins.")
    if model.k is None:
        remarks.append(f"All {len(vote):,} rows voted." if len(vote) > 1 else "The only row voted.")
    elif len(vote) > model.k:
        remarks.append(f"{int((vote.shares < 1).sum()):,} rows at one distance share the last place.")
    return " ".join(remarks)


def vote_answer(vote: Explanation, data: Dataset) -> str:
    """The winning class, or the value."""
    target = data.target_column
    if target is None or vote.prediction is None:
        return ""
    return next(iter(vote.totals)) if vote.totals else spell_prediction(target, float(vote.prediction))
