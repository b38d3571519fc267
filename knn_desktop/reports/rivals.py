"""kNN against its rivals, as a table and as a verdict."""

from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.learning.rivals import Rival, RivalScores
from knn_desktop.figures.captions import scored_rows
from knn_desktop.reports.text_tables import Rows
from knn_desktop.wording import capitalized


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
