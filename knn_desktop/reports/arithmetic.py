"""A distance and a vote, worked out as in a textbook so that a check by hand matches."""

import math
from typing import NamedTuple

import numpy as np

from knn_desktop.engine.distance_terms import DistanceTerms, PresenceCounts, standardized
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.reports.sentences import vote_answer
from knn_desktop.wording import rounded, shown

MOST_TERMS = 5
"""A longer sum is given as its total."""
MOST_ADDENDS = 9
DIGITS = 4
"""Of a result. Terms have 3."""
COSINE_DIGITS = 7
"""Taking a cosine from 1 cancels its first few."""


class WorkedColumn(NamedTuple):
    """A column of the working, with a number or NaN for each attribute."""

    heading: str
    about: str
    numbers: Floats
    digits: int = DIGITS


def term_heading(model: Predictor) -> str:
    """What the metric adds up."""
    power = model.search_space.p
    return "w δ" if power in (1, math.inf) else "w δ²" if power == 2 else "w δᵖ"


def scaling_columns(model: Predictor, points: Points, names: list[str]) -> list[WorkedColumn]:
    """Each attribute's center and spread, and each named point's z. None where nothing is scaled."""
    scaling, found = model.settings.scaling_in_use, standardized(model, points)
    if scaling == "none" or model.settings.has_learned_space or np.isnan(found.spreads).all():
        return []
    divisor, center = SCALINGS[scaling].divisor, "minimum" if scaling == "range" else "mean"
    heading = divisor.split()[-1]
    about = f"The {divisor} of the labeled rows" + ("" if scaling == "range" else ", with n as the divisor")
    columns = [WorkedColumn(heading, about, found.spreads)]
    score = f"value / {heading}"
    if not model.space.metric.is_angular:
        columns.insert(
            0, WorkedColumn(center, f"The {center} of the labeled rows", found.centers, DIGITS + 2)
        )
        score = f"(value − {center}) / {heading}"
    return columns + [
        WorkedColumn(f"z {name}", score, z) for name, z in zip(names, found.scores.T, strict=True)
    ]


def term_columns(model: Predictor, breakdown: DistanceTerms) -> list[WorkedColumn]:
    """What each attribute adds to the first row's distance."""
    if breakdown.vectors is not None and breakdown.products is not None:
        with np.errstate(over="ignore"):
            squares = breakdown.vectors[:, :2] ** 2
        return [
            WorkedColumn("x y", "A term of the dot product x·y", breakdown.products[:, 0]),
            WorkedColumn("x²", "A term of ‖x‖², for the first of the two", squares[:, 0]),
            WorkedColumn("y²", "A term of ‖y‖², for the second of the two", squares[:, 1]),
        ]
    return [
        WorkedColumn("δ", "The difference, after any scaling", breakdown.differences[:, 0]),
        WorkedColumn(term_heading(model), "The term, with the attribute's weight w", breakdown.terms[:, 0]),
    ]


def worked_distance(model: Predictor, breakdown: DistanceTerms, row: int = 0) -> str:
    """The arithmetic of one row's distance, such as "√(4 + 9) = 3.606"."""
    terms, power = breakdown.terms[:, row], model.search_space.p
    terms, distance = terms[~np.isnan(terms)], rounded(breakdown.distances[row], DIGITS)
    is_angular = model.search_space.metric.is_angular
    if not len(terms):
        return f"{distance}, since {'a zero vector has no angle' if is_angular else 'no attribute counts'}"
    if breakdown.vectors is not None and breakdown.products is not None:
        return _worked_cosine(breakdown.vectors[:, [0, row + 1]], breakdown.products[:, row], distance)
    if not np.isfinite(terms).all():
        return distance
    if power == math.inf:
        is_long = len(terms) > MOST_TERMS
        return (
            f"{'the largest term' if is_long else 'max(' + ', '.join(map(rounded, terms)) + ')'} = {distance}"
        )
    total = _sum(terms)
    if breakdown.divisors is not None:
        return f"{_grouped(total)} / {rounded(breakdown.divisors[row], DIGITS)} = {distance}"
    if power == 1 or is_angular:
        return _equation(total, distance)
    return (
        f"√{_grouped(total)} = {distance}" if power == 2 else f"{_grouped(total)}^(1/{power:g}) = {distance}"
    )


def worked_in_full(model: Predictor, breakdown: DistanceTerms, row: int = 0) -> str:
    """As `worked_distance`, but from the differences where they are squared: "√(2² + 3²) = √13 = 3.606"."""
    differences, terms = breakdown.differences[:, row], breakdown.terms[:, row]
    are_squares = model.search_space.p == 2 and breakdown.vectors is None and 1 < len(terms) <= MOST_TERMS
    if (
        len(terms) == 1
        and breakdown.vectors is None
        and np.allclose(differences, breakdown.distances[row], 1e-9, 0)
    ):
        return rounded(breakdown.distances[row], DIGITS)
    if not (are_squares and np.isfinite(terms).all() and np.allclose(differences, np.sqrt(terms), 1e-9, 0)):
        return worked_distance(model, breakdown, row)
    squares = " + ".join(f"{rounded(difference, DIGITS)}²" for difference in differences)
    return f"√({squares}) = √{rounded(terms.sum(), DIGITS)} = {rounded(breakdown.distances[row], DIGITS)}"


def _worked_cosine(vectors: Floats, products: Floats, distance: str) -> str:
    with np.errstate(over="ignore"):
        squares = (vectors**2).sum(0)
    if not (np.isfinite(squares).all() and squares.all()):
        return distance
    dot, first, second = (rounded(number, COSINE_DIGITS) for number in (products.sum(), *squares))
    return f"1 − {f'({dot})' if products.sum() < 0 else dot} / (√{first} × √{second}) = {distance}"


def worked_counts(model: Predictor, counts: PresenceCounts, distance: float) -> str:
    """Jaccard's or simple matching's distance from q, r, s and t; nothing if they alone do not give it."""
    metric, (q, r, s, t) = model.search_space.metric, counts
    divisor: list[int] = [q, r, s] if metric.skips_absent else [q, r, s, t]
    total = sum(divisor)
    if not (metric.only_counts and metric.averages and total):
        return ""
    if not math.isclose((r + s) / total, distance):  # other kinds of attribute, or weights
        return ""
    return f"{metric.formula} = ({r} + {s}) / ({' + '.join(map(str, divisor))}) = {rounded(distance, DIGITS)}"


def worked_totals(vote: Explanation, model: Predictor) -> list[tuple[str, str]]:
    """For each class with a vote, its name and its sum, such as "0.5 + 0.25 = 0.75". The winner is first."""
    data, lines = model.data, []
    for name, total in vote.weight_totals.items():
        is_own = model.targets[vote.rows] == model.class_names.index(name)
        addends = _sum(vote.weights[is_own], MOST_ADDENDS, DIGITS)
        if model.settings.balance:
            addends = f"{_grouped(addends)} / {data.class_sizes[data.class_names.index(name)]:,}"
        lines.append((shown(name), _equation(addends, rounded(total, DIGITS))))
    return lines


def threshold_rule(model: Predictor) -> str:
    """The sentence on a threshold, under which the largest total need not win; nothing without one."""
    positive, threshold = model.settings.positive, model.settings.threshold
    if threshold is None or not model.data.has_classes:
        return ""
    return f"{shown(str(positive))} wins only with a share of the vote of at least {percent(threshold)}."


def worked_value(vote: Explanation, model: Predictor) -> str:
    """The arithmetic of a predicted value, such as "(3 + 5 + 10) / 3 = 6"."""
    target, answer = model.require_target(), vote_answer(vote, model.data)
    values, weights = target.values[vote.rows], vote.weights
    if model.settings.degree:
        return f"a polynomial of degree {model.settings.degree}, fitted to the neighbors, gives {answer}"
    if target.kind != "numeric" or target.log:
        scale = ", on a logarithmic scale," if target.log else ""
        return f"the mean of the neighbors' values{scale} is {answer}"
    if len(vote) > MOST_ADDENDS:
        total = rounded(float(weights @ values), DIGITS + 1)
    else:
        factors = ["" if (weights == 1).all() else f"{rounded(weight, DIGITS)} × " for weight in weights]
        total = " + ".join(f"{a}{rounded(b, DIGITS + 1)}" for a, b in zip(factors, values, strict=True))
    return f"{_grouped(total)} / {rounded(weights.sum(), DIGITS)} = {answer}"


def _sum(terms: Floats, most: int = MOST_TERMS, digits: int = 3) -> str:
    if len(terms) > most or len(terms) == 1:
        return rounded(terms.sum(), DIGITS)
    return " + ".join(rounded(term, digits) for term in terms)


def _grouped(total: str) -> str:
    return f"({total})" if " " in total else total


def _equation(left: str, right: str) -> str:
    return right if left == right else f"{left} = {right}"
