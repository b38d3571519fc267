"""`Model` as scikit-learn estimators, for pipelines and searches. See docs/python.md."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import is_frame
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.cross_validation import learn
from knn_desktop.engine.predictor import NO_CLASS
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.files.tables.formats.frames import frame_table
from knn_desktop.files.tables.formats.json_records import records_table
from knn_desktop.files.tables.formats.typed import array_of
from knn_desktop.files.tables.read import read_table
from knn_desktop.files.tables.values.names import distinct_names
from knn_desktop.files.tables.values.roles import ColumnProfile
from knn_desktop.model import Model
from knn_desktop.wording import all_quoted

__all__ = ["KNNClassifier", "KNNRegressor"]


@dataclass(eq=False, repr=False)
class _KNN(BaseEstimator):
    """Turns X into a table, and the parameters into Settings. `model_` does the rest."""

    k: int | None = 5
    _: KW_ONLY
    metric: str = "euclidean"
    p: float = 2
    weighting: str = "uniform"
    width: float = 1.0
    scaling: str = "zscore"
    weights: Mapping[str, float] | Sequence[float] | None = None
    one_hot: bool = False
    scoring: str | None = None
    copies_together: bool = True
    kinds: Mapping[str, str] | None = None
    log: Sequence[str] | None = None
    learn: str | None = None
    random_state: Any = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, table: Any, target: Column, groups: Any) -> Self:
        attributes = self._attributes(table)
        check_consistent_length(attributes.ids, target.values, groups)
        *_, target_name, group_name = distinct_names([*attributes.names, "target", "group"])
        columns = [*attributes.columns, replace(target, name=target_name)]
        if groups is not None:
            columns.append(Column.of_labels(group_name, [*map(str, column_or_1d(groups))]))
        group = None if groups is None else group_name
        data = replace(attributes, columns=(*columns,), target=target_name, group=group)
        logs = [self.log] if isinstance(self.log, str) else [*(self.log or ())]
        data = data.with_logs([*logs, target_name] if getattr(self, "log_target", False) else logs)
        settings = self._settings()
        if self.learn is not None:
            seed = self.random_state
            seed = seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1))
            settings = learn(data, self.learn, settings, seed)
        self.model_ = Model(data, settings)
        return self

    def _settings(self) -> Settings:
        given = self.get_params()
        given["score"] = given["scoring"]  # `score` is every estimator's method
        if given.get("positive") is not None:
            given["positive"] = str(given["positive"])
        return Settings(
            **{field.name: given[field.name] for field in fields(Settings) if field.name in given}
        )

    def _attributes(self, table: Any) -> Dataset:
        if isinstance(table, np.ndarray):
            if not self.kinds:
                return Dataset.from_arrays(table)
            table = _arrow_table(table)
        kinds = dict(self.kinds or {})
        data = read_table(table, target=None, kinds=kinds, group=None)
        # In a file, a run of whole numbers names the rows. In X it was put there to be used.
        ids = [column for column in data.columns if column.kind == "id" and column.name not in kinds]
        for column in ids:
            numbers = replace(column, kind="numeric")
            if column.levels is None and not ColumnProfile(numbers).is_named_as_id:
                data = data.with_column(column.name, numbers)
        if unused := [column.name for column in ids if data[column.name].kind == "id"]:
            warnings.warn(f"Not used, as ids or free text: {all_quoted(unused)}. See `kinds`.", stacklevel=4)
        return data

    @property
    def _names(self) -> list[str]:
        return self.model_.data.names[: self.n_features_in_]

    def _table(self, X: Any, is_training: bool = False) -> Any:
        """X as an array of floats, or else as an Arrow table with the names that the model has."""
        if not is_training:
            check_is_fitted(self)
        if isinstance(X, list) and X and all(isinstance(row, dict) for row in X):
            X = records_table(
                X if is_training else [{name: row.get(name) for name in self._names} for row in X]
            )
        if not is_frame(X):
            if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
                X = np.asarray(X, object)  # or its numbers would become text
            X = validate_data(self, X, reset=is_training, dtype=None, ensure_all_finite="allow-nan")
            table = X.astype(float) if X.dtype.kind in "biuf" else _arrow_table(X)
        else:
            validate_data(self, X, reset=is_training, skip_check_array=True)
            table = frame_table(X, with_index=False)
            if not hasattr(self, "feature_names_in_"):
                table = table.rename_columns(distinct_names([""] * table.num_columns))
        if is_training:
            return table
        # As everywhere in scikit-learn, columns go by their places.
        names = self._names
        if isinstance(table, np.ndarray):
            return dict(zip(names, table.T, strict=True))
        is_named = hasattr(self, "feature_names_in_") and table.column_names == [*self.feature_names_in_]
        return table if is_named else table.rename_columns(names)


@dataclass(eq=False, repr=False, kw_only=True)
class KNNClassifier(ClassifierMixin, _KNN):
    """k nearest neighbors for classes, on numbers, categories, dates and gaps with no preprocessing.

    The parameters are those of `Settings`, whose `score` is `scoring` here. `learn` is a method of
    `knn learn`, such as "auto". `kinds` overrules the kinds of columns, and `log` names logarithmic ones.
    """

    balance: bool = False
    positive: Any = None
    threshold: float | None = None
    recall: float | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learning holds out the rows of each of the `groups` together."""
        table, y = self._table(X, is_training=True), _targets(y, None)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(
            table, Column("", "nominal", codes.astype(float), (*map(str, self.classes_),)), groups
        )

    def predict(self, X: Any) -> np.ndarray:
        """A row with nothing known gets the class that all the rows would vote for."""
        winners = self._classify(X)[0]
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> Floats:
        """Of tied classes, the winner is ahead in the last digit, so that `argmax` finds it."""
        winners, probabilities = self._classify(X)
        if self.threshold is None:
            tied = np.flatnonzero(probabilities.argmax(1) != winners)
            probabilities[tied, winners[tied]] = np.nextafter(probabilities[tied].max(1), 1)
        return probabilities

    def _classify(self, X: Any) -> tuple[np.ndarray, Floats]:
        """The winners and the probabilities, in the order of `classes_`."""
        queries, model = self._table(X), self.model_
        winners, probabilities = model.classify(queries)
        if (unknown := winners == NO_CLASS).any():
            winners[unknown], probabilities[unknown] = model.blind_vote()
        return model.levels[winners], probabilities[:, np.argsort(model.levels)]


@dataclass(eq=False, repr=False, kw_only=True)
class KNNRegressor(RegressorMixin, _KNN):
    """k nearest neighbors for values. See `KNNClassifier`; `log_target` averages the target's logarithms."""

    degree: int = 0
    interval: float = 0.9
    log_target: bool = False

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learning holds out the rows of each of the `groups` together."""
        table = self._table(X, is_training=True)
        return self._fit(table, Column("", "numeric", _targets(y, float)), groups)

    def predict(self, X: Any) -> Floats:
        """A row with nothing known gets the mean of all the rows."""
        queries = self._table(X)  # first, since it says if the estimator is not fitted
        values = self.model_.predict(queries)
        return np.where(np.isnan(values), self.model_.blind_value(), values)

    def predict_interval(self, X: Any, level: float | None = None) -> Floats:
        """Returns (rows, 2): the ends of intervals that hold this share of true values, or `interval`."""
        queries = self._table(X)
        return np.column_stack(self.model_.intervals(queries, level))


def _targets(y: Any, dtype: type | None) -> np.ndarray:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    return check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=dtype, copy=True, input_name="y")


def _arrow_table(cells: np.ndarray) -> Any:
    import pyarrow as pa

    return pa.table([array_of(column.tolist()) for column in cells.T], distinct_names([""] * cells.shape[1]))
