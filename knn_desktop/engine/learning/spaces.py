"""New coordinates in which to find neighbors: a linear map by NCA, or the layers of a small network."""

import warnings
from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.duplicates import distinct_rows, holds_out_copies
from knn_desktop.engine.evaluation.sampling import learning_weights
from knn_desktop.engine.evaluation.schemes import strata
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.learned.space import (
    LearnedInput,
    LearnedSpace,
    NetworkLayer,
    encode,
    inputs_of,
    softmax,
)
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.pair_sample import cannot_vote, learning_sample
from knn_desktop.engine.learning.smooth_loss import counted
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.regression import with_degree
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask, standard_deviation
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress

NCA_ROWS = 1000
NCA_DIMENSIONS = 8
NCA_STEPS = 25
NETWORK_ROWS = 10_000
NETWORK_STEPS = 200
HIDDEN_UNITS = 12
MOST_CELLS = 4_000_000
"""Rows × attributes to learn from."""


def nca(data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress) -> Settings:
    """Neighborhood components analysis: the linear map under which a row's neighbors best share its class."""
    inputs, rows, points, weights = _training_set(data, settings, NCA_ROWS, seed)
    # It starts from the main directions, at a size where each row has several likely neighbors.
    _, spreads, directions = np.linalg.svd(points - points.mean(0), full_matrices=False)
    if not spreads.any():
        return settings
    start = directions[:NCA_DIMENSIONS] * np.sqrt(len(rows)) / np.linalg.norm(spreads[:NCA_DIMENSIONS])
    matrix = nca_matrix(points, strata(data, rows), weights, start, progress, cannot_vote(data, rows))
    return _in_space(
        settings,
        data,
        LearnedSpace("an NCA space", data.target, inputs, (NetworkLayer(matrix, np.zeros(len(matrix))),)),
    )


def nca_matrix(
    points: Floats,
    classes: Ints,
    weights: Floats,
    start: Floats,
    progress: Progress = no_progress,
    barred: Mask | None = None,
) -> Floats:
    """The map that maximizes the weighted number of rows whose random neighbor is of their class.

    A row picks a neighbor with odds of weight × exp(−distance²). With weights of 1 this is scikit-learn's
    NCA, which takes no weights. `barred` has the pairs that cannot be picked; by default, the diagonal.
    """
    from scipy.optimize import minimize

    same, log_weights = classes[:, None] == classes, np.log(weights)
    barred = np.eye(len(points), dtype=bool) if barred is None else barred

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        mapped = points @ flat.reshape(start.shape).T
        # −distance², less the row's own squared length, which the softmax cancels.
        closeness = 2 * mapped @ mapped.T + (log_weights - (mapped**2).sum(-1))
        closeness[barred] = -np.inf
        picks = softmax(closeness)
        right = (picks * same).sum(-1)
        slopes = weights[:, None] * picks * (same - right[:, None])
        pulls = slopes @ mapped + slopes.T @ mapped - slopes.sum(0)[:, None] * mapped
        return -float(weights @ right), -2 * (pulls.T @ points).ravel()

    work = counted(loss_and_gradient, progress, NCA_STEPS)
    found = minimize(
        work, start.ravel(), jac=True, method="L-BFGS-B", tol=1e-5, options={"maxiter": NCA_STEPS}
    )
    return found.x.reshape(start.shape)


def hidden_activations(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    inputs, (hidden, _) = _network(data, settings, seed)
    return _in_space(settings, data, LearnedSpace("a network's hidden layer", data.target, inputs, (hidden,)))


def network_outputs(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    inputs, layers = _network(data, settings, seed)
    return _in_space(settings, data, LearnedSpace("a network's outputs", data.target, inputs, layers))


def _network(
    data: Dataset, settings: Settings, seed: int
) -> tuple[tuple[LearnedInput, ...], tuple[NetworkLayer, NetworkLayer]]:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    inputs, rows, points, weights = _training_set(data, settings, NETWORK_ROWS, seed)
    if data.has_classes:
        kind, targets = MLPClassifier, strata(data, rows).astype(float)
    else:
        values = data.require_target().coordinates[rows]
        kind, targets = MLPRegressor, (values - values.mean()) / (standard_deviation(values) or 1)
    network = kind(
        hidden_layer_sizes=(HIDDEN_UNITS,),
        activation="tanh",
        solver="lbfgs",
        alpha=1.0,
        max_iter=NETWORK_STEPS,
        random_state=seed,
    )
    with warnings.catch_warnings():
        # Stopping early is intended, and a table of many small classes is allowed.
        warnings.simplefilter("ignore", UserWarning)
        network.fit(points, targets, sample_weight=weights if np.ptp(weights) else None)
    hidden = NetworkLayer(network.coefs_[0].T, network.intercepts_[0], "tanh")
    matrix, bias = network.coefs_[1].T, network.intercepts_[1]
    if data.has_classes and len(bias) == 1:  # for two classes the network has only the second one's output
        matrix, bias = np.vstack([np.zeros_like(matrix), matrix]), np.append(0, bias)
    return inputs, (hidden, NetworkLayer(matrix, bias, "softmax" if data.has_classes else "linear"))


def _training_set(
    data: Dataset, settings: Settings, most_rows: int, seed: int
) -> tuple[tuple[LearnedInput, ...], Ints, Floats, Floats]:
    """The inputs, some rows, their coordinates, and their weights, whose mean is 1.

    Both methods need numbers near 1, so the inputs are z-scores whatever the scaling.
    """
    space = FittedMetric(data, Settings(weights=settings.weights, one_hot=settings.one_hot))
    if space.of_kind("text").all():
        raise InputError("A space cannot be learned from text alone. Learn weights instead.")
    largest = float(np.sqrt(space.weights.max()))
    inputs = tuple(replace(each, factor=each.factor / largest) for each in inputs_of(space))
    model = Predictor(data, replace(settings, learned_space=None, degree=0))
    distinct = distinct_rows(data, model.predictable_rows, holds_out_copies(model))
    rows = learning_sample(model, distinct, min(most_rows, MOST_CELLS // len(inputs)), seed)
    points = encode(inputs, space, space.labeled_points(rows))
    weights = learning_weights(model, rows)
    return inputs, rows, points, weights / weights.mean()


def _in_space(settings: Settings, data: Dataset, space: LearnedSpace) -> Settings:
    """A local fit has new variables now, and may need more neighbors."""
    return with_degree(data, replace(settings, learned_space=space, metric="euclidean"), settings.degree)
