"""Which rows predict which: seeded, stratified splits, or those by time.

A group stays on one side, and so do the copies of a row if `together`.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import check_seed
from knn_desktop.engine.data.splits import Split
from knn_desktop.engine.evaluation.groups import find_groups, require_scorable
from knn_desktop.engine.evaluation.sampling import scored_sample
from knn_desktop.engine.evaluation.scores import caveat_of
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError

FOLDS = 5
"""Of every score that repeats the learning, unless the user chooses a scheme."""
MOST_BINS = 10
ROWS_PER_BIN = 20


def strata(data: Dataset, rows: Ints) -> Ints:
    """The classes of these labeled rows, or the quantile bins of their values, numbered without gaps."""
    assert data.target_column is not None
    targets = data.target_column.values[rows]
    if data.has_values:
        bins = min(max(len(rows) // ROWS_PER_BIN, 2), MOST_BINS)
        if len(np.unique(targets)) > bins:
            edges = np.quantile(targets, np.arange(1, bins) / bins)
            # A value that fills whole bins, such as a frequent zero, gets one to itself.
            edges, repeats = np.unique(edges, return_counts=True)
            edges = np.sort(np.append(edges, np.nextafter(edges[repeats > 1], -np.inf)))
            return np.unique(np.searchsorted(edges, targets), return_inverse=True)[1]
    return np.unique(targets, return_inverse=True)[1]


def k_fold(
    data: Dataset, folds: int = 10, seed: int = 0, together: bool = True, rows: Ints | None = None
) -> list[Split]:
    """Returns stratified splits of the labeled rows, or of `rows`. Of too few, each is a fold."""
    from sklearn.model_selection import KFold, StratifiedKFold

    if folds < 2:
        raise InputError(f"There must be at least 2 folds, not {folds}.")
    check_seed(seed)
    rows = data.labeled if rows is None else rows
    originals, distinct = _distinct_rows(data, rows, together)
    classes, folds = strata(data, distinct), min(folds, len(distinct))
    splitter = StratifiedKFold if np.bincount(classes).max() >= folds else KFold
    with warnings.catch_warnings():
        # A class with fewer rows than folds is simply absent from some of them.
        warnings.simplefilter("ignore", UserWarning)
        pairs = splitter(folds, shuffle=True, random_state=seed).split(distinct, classes)
        return [_split(rows, originals, distinct[test]) for _, test in pairs]


def earlier_to_later(data: Dataset, seed: int = 0, together: bool = True) -> list[Split]:
    """The table's splits by time, which no seed changes."""
    require_scorable(data)
    return data.time_splits


def honest_splits(data: Dataset, settings: Settings, seed: int) -> list[Split]:
    """The splits in which learning is repeated for a score: five folds, or those by time."""
    return earlier_to_later(data) if data.by_time else k_fold(data, FOLDS, seed, settings.copies_together)


def sampled_folds(model: Predictor, most_rows: int, seed: int) -> list[Split]:
    """The `honest_splits`; on a larger table, of a sample, to learn from and to score."""
    data = model.data
    rows = scored_sample(model, most_rows, seed, data.labeled)
    if data.by_time is None:
        return k_fold(data, FOLDS, seed, model.settings.copies_together, rows)

    def sampled(side: Ints) -> Ints:
        some = side[np.isin(side, rows)]
        return some if len(some) else side[:1]

    return [Split(*map(sampled, split)) for split in earlier_to_later(data)]


def hold_out(data: Dataset, share: float = 0.3, seed: int = 0, together: bool = True) -> list[Split]:
    """One split, with this share of the rows, or of the groups, to test."""
    from sklearn.model_selection import train_test_split

    if not 0 < share < 1:
        raise InputError(f"The share to hold out must be between 0 and 1, not {share}.")
    check_seed(seed)
    originals, distinct = _distinct_rows(data, data.labeled, together)
    classes = strata(data, distinct)
    sizes = np.bincount(classes)
    classes[sizes[classes] < 2] = sizes.argmax()  # a class of one row cannot be on both sides
    tested = min(max(round(share * len(distinct)), 1), len(distinct) - 1)
    has_room = min(tested, len(distinct) - tested) >= len(np.unique(classes))
    _, test = train_test_split(
        distinct, test_size=tested, random_state=seed, stratify=classes if has_room else None
    )
    return [_split(data.labeled, originals, test)]


@dataclass(frozen=True)
class Scheme:
    """A way to choose the rows that predict each row."""

    label: str
    about: str
    split: Callable[..., list[Split]] | None = None
    """Takes the table, `seed` and `together`; None for the model's own score."""

    def splits(self, data: Dataset, settings: Settings, seed: int) -> list[Split]:
        """Returns the table's splits; none for the model's own score."""
        return self.split(data, seed=seed, together=settings.copies_together) if self.split else []


SCHEMES = {
    "leave-one-out": Scheme("Leave-one-out", "Predict each row from all the others"),
    "5-fold": Scheme("5-fold", "Predict each of 5 parts from the rest", partial(k_fold, folds=5)),
    "10-fold": Scheme("10-fold", "Predict each of 10 parts from the rest", partial(k_fold, folds=10)),
    "hold-out": Scheme("Hold out 30%", "Predict 30% of the rows from the rest", partial(hold_out, share=0.3)),
}
BY_TIME = Scheme(
    "Earlier predicts later",
    "Cut the rows into six blocks of time, and predict each of the last five from all before it",
    earlier_to_later,
)


def schemes_for(data: Dataset) -> dict[str, Scheme]:
    """The SCHEMES, in the words that suit the table's group."""
    if (group := data.group) is None:
        return SCHEMES
    named = {
        key: replace(each, about=f"{each.about}, keeping each {group} whole") for key, each in SCHEMES.items()
    }
    return named | {
        "leave-one-out": Scheme(f"Leave one {group} out", f"Predict each {group} from all the others")
    }


def scheme_in_force(model: Predictor, key: str) -> Scheme:
    """The scheme of this key, unless the table is scored by time."""
    if model.data.by_time is None:
        return schemes_for(model.data)[key]
    # The model's own score goes by time too, but does not repeat what was learned.
    return BY_TIME if caveat_of(model) else replace(BY_TIME, split=None)


def _distinct_rows(data: Dataset, rows: Ints, together: bool) -> tuple[Ints, Ints]:
    """The first row of the set of each of these labeled rows, and the distinct first rows."""
    require_scorable(data)
    found = find_groups(data, together)
    return (rows, rows) if found is None else (found[rows], np.unique(found[rows]))


def _split(rows: Ints, originals: Ints, tested: Ints) -> Split:
    is_tested = np.isin(originals, tested)
    return Split(rows[~is_tested], rows[is_tested])
