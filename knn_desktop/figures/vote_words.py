"""A vote in words."""

from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.model import Model

MOST_NAMED = 4


def vote_sentence(vote: Explanation, model: Model) -> str:
    """Such as "3 sea bass, 1 eel, 1 salmon ⇒ sea bass"."""
    if model.data.has_values:
        return f"{_neighbors(len(vote))} ⇒ {model.data.target} {vote.prediction:.5g}"
    if not vote.totals:
        return _neighbors(len(vote))
    counted = model.settings.weighting == "uniform" and not model.settings.balance
    whole = sum(vote.totals.values())
    parts = [
        f"{round(total, 2):g} {name}" if counted else f"{total / whole:.0%} {name}"
        for name, total in list(vote.totals.items())[:MOST_NAMED]
    ]
    return f"{', '.join(parts)}{', …' * (len(vote.totals) > MOST_NAMED)} ⇒ {next(iter(vote.totals))}"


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


def _neighbors(count: int) -> str:
    return f"{count:,} neighbor{'s' * (count != 1)}"
