"""Permutation importance: how much worse the held-out score is with one attribute shuffled."""

from collections.abc import Sequence

import numpy as np

from knn_desktop.engine.data.column import NUMBER_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.held_out_votes import votes_for
from knn_desktop.engine.evaluation.sampling import row_weights, scored_sample
from knn_desktop.engine.evaluation.schemes import sampled_folds
from knn_desktop.engine.evaluation.scores import scores_of, shares_scored
from knn_desktop.engine.knn.measures import largest_class
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning import methods
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, unit_of
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

TRAINING_ROWS = 5000
MOST_QUERIES, FEWEST_QUERIES = 40_000, 3000
COMPARED_CELLS = 5e9
"""Queries × rows × dimensions, in all."""
TEXT_COST = 300
"""A text costs about as much to compare as this many numbers."""
QUERY_CELLS = 2_000_000
"""Of the shuffled rows that are predicted at once."""
MOST_ATTRIBUTES = 150
FEWEST_ROWS = 100
"""That each attribute is measured on."""
MOST_SHUFFLES = 5


def importance(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> dict[str, float]:
    """By attribute, largest first: the accuracy that is lost, or the RMSE that is gained.

    All learning is repeated in each fold. Of very many attributes, only the most promising are measured.
    """
    whole = Predictor(data, settings)
    if whole.settings.folds:
        parts = fold_models(whole).held_out()
    else:
        splits = sampled_folds(whole, TRAINING_ROWS, seed)
        folds = methods.refit_in_folds(data, whole.settings, splits, stage(progress, 0, 2))
        parts = [(split.test, Predictor(data.take(split.training), own)) for split, own in folds]
    return importance_in(whole, parts, seed, stage(progress, 1, 2))


def importance_in(
    whole: Predictor, parts: Sequence[tuple[Ints, Predictor]], seed: int, progress: Progress
) -> dict[str, float]:
    """As `importance`. Each part is some rows of the table, and a model that has not seen them."""
    data, rng, one = whole.data, np.random.default_rng(seed), parts[0][1]
    tested = np.intersect1d(np.concatenate([rows for rows, _ in parts]), whole.scored_rows)
    width = len(one.search_space.columns) + TEXT_COST * int(one.search_space.of_kind("text").sum())
    # Making and mapping a query costs about as much as comparing it with 100 rows.
    cost = len(one.data) * width + 100 * len(whole.space.columns)
    queries = int(np.clip(COMPARED_CELLS / cost, FEWEST_QUERIES, MOST_QUERIES))
    names = _most_related(whole, tested, min(MOST_ATTRIBUTES, queries // FEWEST_ROWS))
    rows = scored_sample(whole, queries // len(names), seed, tested)
    shuffles = int(np.clip(queries // (len(names) * len(rows)), 1, MOST_SHUFFLES))

    measure = whole.measure
    weights = row_weights(whole, rows, whole.scored_rows, measure.weighs_classes)
    positions, outcomes = [], []
    for number, (held_out, trained) in enumerate(parts):
        if not (chosen := np.isin(rows, held_out)).any():
            continue
        own = np.tile(rows[chosen], shuffles)
        donors = np.concatenate([rng.permutation(rows)[: chosen.sum()] for _ in range(shuffles)])
        report = stage(progress, number, len(parts))
        outcomes.append(_shuffled_outcomes(trained, data, own, donors, names, shares_scored(whole), report))
        positions.append(np.tile(np.flatnonzero(chosen), shuffles))
    each = np.concatenate(positions)
    scores = scores_of(
        measure, np.hstack(outcomes).T, whole.targets[rows[each]], whole.positive, weights[each]
    )
    harms = np.nan_to_num(scores[0] - scores[1:] if measure.is_gain else scores[1:] - scores[0])
    unused = {
        c.name: 0.0 for c, w in zip(data.attributes, whole.settings.weights_for(data), strict=True) if not w
    }
    found = unused | dict(zip(names, harms.tolist(), strict=True))
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _shuffled_outcomes(
    trained: Predictor,
    data: Dataset,
    rows: Ints,
    donors: Ints,
    names: list[str],
    shares_of: int | None,
    progress: Progress,
) -> Floats:
    """(1 + names, rows): the answers, or one class's probabilities, for the rows as they are, and then with
    each attribute of the donors."""
    both = trained.space.table_points(data, np.concatenate([rows, donors]))
    indices = {column.name: index for index, column in enumerate(trained.space.columns)}
    changed = [None, *map(indices.get, names)]
    size, answers = max(QUERY_CELLS // (len(rows) * len(indices)), 1), []
    for start in range(0, len(changed), size):
        some = changed[start : start + size]
        report = stage(progress, start // size, -(-len(changed) // size))
        found, probabilities = votes_for(trained, _swapped(both, some), report)
        answers.append((found if shares_of is None else probabilities[:, shares_of]).reshape(len(some), -1))
    return np.vstack(answers)


def _swapped(both: Points, attributes: list[int | None]) -> Points:
    """The first half of the points once for each attribute, with that attribute from the second half."""
    half = len(both) // 2
    points = both.take(np.tile(np.arange(half), len(attributes)))
    for number, attribute in enumerate(attributes):
        for new, old in ((points.values, both.values), (points.gaps, both.gaps)):
            if attribute is not None and new is not None and old is not None:
                new[attribute, number * half : (number + 1) * half] = old[attribute, half:]
    return points


def _most_related(whole: Predictor, rows: Ints, most: int) -> list[str]:
    """The attributes in use; of more than `most`, those that alone tell the most about the target."""
    columns = list(whole.space.columns)
    if len(columns) > most:
        targets = whole.targets[rows]
        columns.sort(key=lambda column: -_relation(column.take(rows), targets, whole.data.has_classes))
    return [column.name for column in columns[:most]]


def _relation(column: Column, targets: Floats, are_classes: bool) -> float:
    """The share of variance that one explains of the other, less what chance gives."""
    values, targets = column.values[column.known], targets[column.known]
    if len(values) < 2:
        return 0.0
    if column.kind in NUMBER_KINDS:
        ranks = np.sort(values).searchsorted(values)
        if are_classes:
            return _correlation_ratio(targets, ranks)
        values = np.floor(4 * ranks / len(ranks))
    return _correlation_ratio(values, targets == largest_class(targets) if are_classes else targets)


def _correlation_ratio(groups: np.ndarray, values: np.ndarray) -> float:
    codes, values = np.unique(groups, return_inverse=True)[1], values / unit_of(values + 0.0)
    values = values - values.mean()
    between = (np.bincount(codes, values) ** 2 / np.bincount(codes)).sum()
    return float(between / ((values**2).sum() or 1) - codes.max() / len(values))
