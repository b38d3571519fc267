"""Everything that defines a model besides its rows."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.labels import name_order, positions
from knn_desktop.engine.knn.decision import LEAST_THRESHOLD
from knn_desktop.engine.knn.learned.space import DroppedRows, LearnedSpace
from knn_desktop.engine.knn.measures import MEASURES, measures_for
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.runtime.arrays import Floats, Ints, first_equals
from knn_desktop.engine.runtime.errors import InputError

CLASSES_NAMED = 8
DISTANCE_SETTINGS = ("metric", "p", "scaling", "weights", "one_hot", "learned_space")
"""The fields of Settings that a distance depends on."""


@dataclass(frozen=True)
class Settings:
    k: int | None = 5
    """None, or more than there are rows, means all rows."""
    metric: str = "euclidean"
    p: float = 2
    weighting: str = "uniform"
    width: float = 1.0
    scaling: str = "zscore"
    weights: Mapping[str, float] | Sequence[float] | None = None
    """By attribute name, with 1 for those not named; or one for each attribute, in order."""
    degree: int = 0
    one_hot: bool = False
    """Whether a nominal attribute counts as one binary attribute per state."""
    balance: bool = False
    """Whether each class's vote total is divided by its size. The score is then balanced accuracy."""
    learned_space: LearnedSpace | None = None
    """The metric then measures in its coordinates, and the scaling has no effect."""
    dropped: DroppedRows | None = None
    lesson: LearningRecord | None = None
    """The name is a key of the project format."""
    copies_together: bool = True
    """Whether scores hold a row's copies out with it. No prediction depends on it."""
    score: str | None = None
    """The key in MEASURES of what is shown and optimized. None is accuracy or RMSE; see `score_on`."""
    positive: str | None = None
    """The class that the threshold, F1, AUC and the Brier score are about. None is the rarest."""
    threshold: float | None = None
    """The positive class wins where its probability is at least this, and elsewhere the best other class."""
    recall: float | None = None
    """The share of the positive class that the method "threshold" is to catch."""
    interval: float = 0.9
    """The share of true values that the interval around a predicted value is to hold."""

    def __post_init__(self) -> None:
        _check_choice("metric", self.metric, METRICS)
        _check_choice("weighting", self.weighting, WEIGHTINGS)
        _check_choice("scaling", self.scaling, SCALINGS)
        if self.score is not None:
            _check_choice("score", self.score, MEASURES)
        if self.positive is not None:
            object.__setattr__(self, "positive", str(self.positive))
        for name in ("threshold", "recall"):
            if (share := getattr(self, name)) is not None:
                object.__setattr__(self, name, _share(name, share))
        check_level(self.interval)
        if self.k is not None:
            check_k(self.k)
        if not (isinstance(self.p, Real) and float(self.p) >= 1):
            raise InputError(f"p must be a number of at least 1, not {_literal(self.p)}.")
        if not (isinstance(self.width, Real) and 0 < float(self.width) < math.inf):
            raise InputError(f"The kernel width must be a number above 0, not {_literal(self.width)}.")
        if not (isinstance(self.degree, Integral) and self.degree >= 0):
            raise InputError(f"The degree must be a whole number of at least 0, not {_literal(self.degree)}.")
        if isinstance(self.weights, Mapping):
            object.__setattr__(self, "weights", {name: _weight(w) for name, w in self.weights.items()})
        elif isinstance(self.weights, Real):
            raise InputError("Give the weights by attribute name, or as one number for each attribute.")
        elif self.weights is not None:
            object.__setattr__(self, "weights", tuple(map(_weight, self.weights)))

    @property
    def scaling_in_use(self) -> str:
        return METRICS[self.metric].scaling or self.scaling

    @property
    def has_learned_space(self) -> bool:
        return self.learned_space is not None

    @property
    def is_auto(self) -> bool:
        """Whether the space that Auto learned is in force."""
        return getattr(self.learned_space, "auto", None) is not None

    @property
    def folds(self) -> LearnedFolds | None:
        """What Auto learned without each fold, while its space is in force. Every score then uses these."""
        record = self._auto_record()
        return record.folds if record else None

    def _auto_record(self) -> LearningRecord | None:
        record = self.lesson if self.is_auto else None
        while record and record.method != "auto":
            record = record.before.lesson
        return record

    def in_each_fold(self) -> list[Settings]:
        """Returns what each of the `folds` learned, with the changes that were made since."""
        record = self._auto_record()
        assert record is not None and record.folds is not None
        since = replace(self, lesson=record)
        return [
            replace(since.with_learned(each), learned_space=each.learned_space, lesson=None)
            for each in record.folds.settings
        ]

    @property
    def has_seen_targets(self) -> bool:
        """Whether anything learned from the targets is still in force, so that a plain score flatters."""
        if self.learned_space or self.dropped:
            return True
        return self.lesson is not None and self.unlearned() != replace(self, lesson=None)

    @property
    def is_condensed(self) -> bool:
        lesson = self.lesson
        return bool(self.dropped and lesson and (lesson.method == "condense" or lesson.before.is_condensed))

    def unlearned(self) -> Settings:
        """As before any learning, but with the changes that the user has made since."""
        if self.lesson is None:
            return replace(self, learned_space=None, dropped=None)
        return self.with_learned(self.lesson.before).unlearned()

    def with_learned(self, result: Settings) -> Settings:
        """Returns these with the values of `result` wherever they are still as learning left them."""
        assert self.lesson is not None
        now, left, new = vars(self), vars(self.lesson.after), vars(result)
        values = {f.name: (new if now[f.name] == left[f.name] else now)[f.name] for f in fields(self)}
        if isinstance(self.weights, Mapping) and self.weights != left["weights"]:
            was, fresh = left["weights"] or {}, new["weights"] or {}
            values["weights"] = {
                name: fresh.get(name, 1.0) if weight == was.get(name, 1.0) else weight
                for name, weight in self.weights.items()
            }
        values["lesson"] = result.lesson
        return Settings(**values)

    def score_on(self, data: Dataset) -> str:
        """Returns `score` if the table can be scored so; else RMSE, or accuracy, balanced if the vote is."""
        if self.score is not None and MEASURES[self.score].for_classes == data.has_classes:
            return self.score
        return "rmse" if not data.has_classes else "balanced" if self.balance else "accuracy"

    def positive_on(self, data: Dataset) -> str | None:
        """Returns the positive class's name as the table has it; None if it has no such class."""
        names = data.class_names
        if self.positive is not None:
            (level,) = positions([self.positive], names)
            return None if level is None else names[level]
        sizes = data.class_sizes if names else np.empty(0)
        # Of equally rare classes the last by name, such as "yes" or 1.
        level = min(name_order(names)[::-1], key=lambda level: sizes[level] or math.inf, default=None)
        return None if level is None else names[level]

    def require_fit(self, data: Dataset) -> None:
        """Refuses a score or a positive class that the table's target does not have."""
        if data.target is not None and self.score not in (None, self.score_on(data)):
            suited = measures_for(data.has_classes)
            raise InputError(
                f"The score “{self.score}” does not suit “{data.target}”. Choose from {', '.join(suited)}."
            )
        if data.has_classes and self.positive is not None and self.positive_on(data) is None:
            some = ", ".join(data.class_names[:CLASSES_NAMED])
            more = ", …" if len(data.class_names) > CLASSES_NAMED else ""
            raise InputError(f"“{data.target}” has no class “{self.positive}”. Choose from {some}{more}.")

    def in_force_on(self, data: Dataset) -> Settings:
        """Returns these without a learned space or dropped rows that do not fit the table,
        with any weights by name, and with the positive class named if it matters.

        Auto's space goes with its folds, since any other score of it is far too high.
        """
        settings = (
            replace(self, weights=self.weights_by_name(data)) if isinstance(self.weights, tuple) else self
        )
        if self.learned_space and not self.learned_space.fits(data, self.weights_for(data)):
            settings = replace(settings, learned_space=None)
        if self.dropped and not self.dropped.fits(data):
            settings = replace(settings, dropped=None)
        if settings.folds and not settings.folds.fits(data):
            settings = replace(settings, learned_space=None)
        if self.positive or self.threshold or self.recall or MEASURES[self.score_on(data)].of_positive:
            # Named, it stays the same in a fold where another class is rarer.
            positive = self.positive_on(data)
            if positive is None or positive != self.positive:
                settings = replace(
                    settings, positive=positive, threshold=self.threshold if positive else None
                )
        return settings

    def why_set_aside(self, data: Dataset) -> str:
        """Returns a sentence if the learned space is not in force on this table."""
        if self.learned_space is None or self.in_force_on(data).learned_space:
            return ""
        if self.learned_space.fits(data, self.weights_for(data)):
            return "Auto's space is set aside, since the groups or the blocks of time have changed."
        return "The learned space is set aside, since the target, attributes or weights have changed."

    def weights_for(self, data: Dataset) -> Floats:
        """One weight for each of the table's attributes."""
        if self.weights is None:
            return np.ones(len(data.attributes))
        if isinstance(self.weights, Mapping):
            by_name = {data[name].name: weight for name, weight in self.weights.items()}
            return np.array([by_name.get(column.name, 1.0) for column in data.attributes])
        if len(self.weights) != len(data.attributes):
            raise InputError(f"There are {len(self.weights)} weights for {len(data.attributes)} attributes.")
        return np.array(self.weights)

    def weights_by_name(self, data: Dataset) -> dict[str, float]:
        return dict(zip((c.name for c in data.attributes), self.weights_for(data).tolist(), strict=True))

    def describe(self, data: Dataset | None = None) -> str:
        """Such as "k = 5, Euclidean distance, equal votes". It omits what the target has no use for."""
        weighting, (metric, *space) = WEIGHTINGS[self.weighting], self._distance_words()
        votes = "equal votes" if self.weighting == "uniform" else f"{weighting.label} weighting"
        votes += f" (width {self.width:.3g})" if weighting.has_width else ""
        options = {
            "balanced classes": self.balance and (data is None or data.has_classes),
            f"degree {self.degree}": self.degree > 0 and (data is None or data.has_values),
            f"{self.positive or 'the rarest class'} from a probability of {self.threshold or 0:g}": (
                self.threshold is not None and (data is None or data.has_classes)
            ),
            "some rows dropped": self.dropped is not None,
        }
        return ", ".join([f"k = {self.k or 'all'}", metric, votes, *space, *filter(options.get, options)])

    def describe_distance(self) -> str:
        """Only what a distance depends on."""
        return ", ".join(self._distance_words())

    def _distance_words(self) -> list[str]:
        metric = METRICS[self.metric]
        parts = [f"{metric.label} distance" + (f" (p = {self.p:g})" if metric.has_p else "")]
        if self.learned_space:
            parts.append(f"in {self.learned_space.label}")
        elif metric.scaling is None:
            parts.append(
                "unscaled" if self.scaling == "none" else f"{SCALINGS[self.scaling].label.lower()} scaling"
            )
        weights = self.weights.values() if isinstance(self.weights, Mapping) else self.weights or ()
        options = {"weighted attributes": any(w != 1 for w in weights), "one-hot categories": self.one_hot}
        return [*parts, *filter(options.get, options)]


def check_k(k: object) -> None:
    if not (isinstance(k, Integral) and int(k) >= 1):
        raise InputError(f"k must be a whole number of at least 1, not {_literal(k)}.")


def check_level(level: object) -> None:
    if not (isinstance(level, Real) and 0 < float(level) <= 0.999):
        given = _literal(level)
        raise InputError(f"An interval's level must be above 0 and at most 0.999, such as 0.9, not {given}.")


def _literal(value: object) -> str:
    return f"the text “{value}”" if isinstance(value, str) else str(value)


def _check_choice(what: str, choice: str, choices: Collection[str]) -> None:
    if not isinstance(choice, str) or choice not in choices:
        raise InputError(f"There is no {what} “{choice}”. Choose from {', '.join(choices)}.")


def _share(what: str, share: object) -> float:
    if not (isinstance(share, Real) and LEAST_THRESHOLD <= float(share) <= 1):
        raise InputError(f"The {what} must be a number from {LEAST_THRESHOLD:f} to 1, not {_literal(share)}.")
    return float(share)


def _weight(weight: object) -> float:
    if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
        raise InputError(f"An attribute's weight must be a number of at least 0, not {_literal(weight)}.")
    return float(weight)


@dataclass(frozen=True)
class LearningRecord:
    """How settings were learned from the targets, so that they can be learned again without some rows."""

    method: str
    seed: int
    before: Settings
    """With its own record, if one was learned earlier."""
    after: Settings
    folds: LearnedFolds | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class LearnedFolds:
    """The same learning without each fold of the rows, and the predictions for the rows that were left out.

    Arrays have an entry for each labeled row, or for a sample of a large table.
    """

    settings: tuple[Settings, ...]
    ids: Ints
    """Ascending."""
    hashes: Ints
    """Of the rows' cells."""
    of_row: Ints
    """Positions in `settings`."""
    answers: Floats
    """Values, or positions among the classes in the order of their names."""
    probabilities: Floats
    """(rows, classes); no columns for values."""
    digest: int
    """Of the rows that were predicted. The predictions hold while it and the settings are unchanged."""
    by_time: bool = False
    """Whether the folds are the table's `time_splits`. The arrays then lack the rows of the first block."""
    first_ids: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """By time, the rows that no fold held out. Ascending."""

    def fits(self, data: Dataset) -> bool:
        """Whether they hold rows out as the table now asks: in its order of time, or in whole groups."""
        if self.by_time != (data.by_time is not None):
            return False
        if not self.by_time and data.groups is None:
            return True
        rows, of_row = self._known_rows(data)
        if not self.by_time:
            assert data.groups is not None
            return np.array_equal(of_row[first_equals(data.groups[rows])], of_row)
        if len(data.time_splits) != len(self.settings):
            return False
        if data.groups is not None:
            return np.array_equal(data.time_split_of_rows[rows], of_row)
        # Added and deleted rows shift the blocks. The folds can follow by one block, if they stay in order.
        is_timed = np.isin(rows, data.timed_rows)
        rows, of_row = rows[is_timed], of_row[is_timed]
        in_order = of_row[np.lexsort((of_row, data[data.by_time or ""].values[rows]))]
        shifts = data.time_split_of_rows[rows] - of_row
        return bool((np.diff(in_order) >= 0).all() and (np.abs(shifts) <= 1).all())

    def time_split_of_rows(self, data: Dataset) -> Ints:
        """Returns the table's, except that a row that has shifted later stays with its own fold."""
        found, (rows, of_row) = data.time_split_of_rows.copy(), self._known_rows(data)
        found[rows] = np.minimum(found[rows], of_row)
        return found

    def _known_rows(self, data: Dataset) -> tuple[Ints, Ints]:
        """Returns the table's rows that the folds were learned with, and the fold of each, or −1."""
        rows, first = data.rows_of(self.ids), data.rows_of(self.first_ids)
        of_row = self.of_row[self.ids.searchsorted(data.ids[rows])]
        return np.r_[rows, first], np.r_[of_row, np.full(len(first), -1)]

    @property
    def is_sound(self) -> bool:
        """Whether the arrays fit together."""
        arrays = self.ids, self.hashes, self.of_row, self.answers
        if self.probabilities.ndim != 2 or any(a.shape != self.probabilities.shape[:1] for a in arrays):
            return False
        classes = self.probabilities.shape[1]
        return bool(
            len(self.ids)
            and all(
                ids.ndim == 1 and (np.diff(ids, prepend=-1) > 0).all() for ids in (self.ids, self.first_ids)
            )
            and np.isin(self.of_row, range(len(self.settings))).all()
            and (np.isin(self.answers, range(classes)) if classes else np.isfinite(self.answers)).all()
            and np.isfinite(self.probabilities).all()
        )
