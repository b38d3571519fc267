"""The coordinates' weights, k and the width that minimize the leave-one-out error of the Gaussian vote."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.progress import Progress

STEPS, BATCH = 80, 200
SPARSITY = 16
"""The price of a weight's root, in rows' worth of loss."""
LEAST_WEIGHT = 0.04
CHOOSING_ROWS = 2000
"""k and the width are chosen by the error on so many rows."""
KS, WIDTHS = (10, 20, 35, 50, 100), (1, 0.85, 0.71, 0.6, 0.5)


@dataclass(frozen=True)
class VotingSample:
    """Rows that vote on each other. As a query a row has its out-of-fold trend, and its own group does not
    vote."""

    queries: np.ndarray
    rows: np.ndarray
    targets: np.ndarray
    groups: Ints

    @classmethod
    def of(cls, queries: np.ndarray, rows: np.ndarray, targets: np.ndarray, groups: Ints) -> VotingSample:
        """Centers the coordinates, so that float32 holds them."""
        center = rows.mean(0)
        queries, rows, targets = (
            each.astype(np.float32) for each in (queries - center, rows - center, targets)
        )
        return cls(queries, rows, targets, groups)

    def closeness(self, chosen: Ints, weights: np.ndarray) -> np.ndarray:
        """Returns (chosen, rows): the nearest's squared distance less each row's."""
        weights = weights.astype(np.float32)
        found = (self.queries[chosen] * (2 * weights)) @ self.rows.T
        found -= np.einsum("nc,nc,c->n", self.rows, self.rows, weights)
        found[self.groups[chosen, None] == self.groups] = -1e30
        found -= found.max(1, keepdims=True)
        return found


def learn_weights(
    sample: VotingSample, blocks: Ints, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """Returns each coordinate's weight, by Adam on the logarithms, for the log of the squared error plus a
    sparsity penalty."""
    n, attribute_blocks = len(sample.targets), blocks.max()
    # With a column of ones, one product gives both the weighted sums and the total weight.
    votes, squares = np.c_[sample.targets, np.ones(n, np.float32)], sample.rows**2
    logs = np.log(np.r_[np.full(attribute_blocks, 6 / attribute_blocks), 2])  # the last block is the trend
    first_moment = second_moment = running_error = 0.0
    for step in range(STEPS):
        progress(step / STEPS)
        chosen, weights = rng.choice(n, min(n, BATCH), replace=False), np.exp(logs)
        kernel = sample.closeness(chosen, weights[blocks])
        np.exp(np.maximum(kernel, -30, out=kernel), out=kernel)
        totals = kernel @ votes
        fit = totals[:, :-1] / totals[:, -1:]
        misses = fit - sample.targets[chosen]
        error = float((misses**2).sum()) / len(chosen) + 1e-3
        running_error += (0.3 if step else 1) * (error - running_error)

        # The chain rule: the loss's slope in the weighted sums, in each squared distance, and in each weight.
        by_sum = 2 * misses / len(chosen) / running_error / totals[:, -1:]
        by_distance = np.multiply(kernel, np.c_[-by_sum, (by_sum * fit).sum(1)] @ votes.T, out=kernel)
        cross_terms = (sample.queries[chosen] * (by_distance @ sample.rows)).sum(0)
        by_weight = np.bincount(blocks, by_distance.sum(0) @ squares - 2 * cross_terms)
        slopes = (by_weight + SPARSITY / n / 2 / np.sqrt(weights + 0.05)) * weights

        first_moment = 0.8 * first_moment + 0.2 * slopes
        second_moment = 0.9 * second_moment + 0.1 * slopes**2
        mean_slope = first_moment / (1 - 0.8 ** (step + 1))
        typical_slope = np.sqrt(second_moment / (1 - 0.9 ** (step + 1))) + 1e-8
        logs -= 0.5 * (1 - step / STEPS) * (mean_slope / typical_slope)
    weights = np.exp(logs)
    weights[:-1][weights[:-1] < LEAST_WEIGHT] = 0
    return weights[blocks]


def choose_vote(sample: VotingSample, weights: np.ndarray, progress: Progress) -> tuple[int, float]:
    """Returns the k and the width with the least squared error."""
    n = len(sample.targets)
    ks = np.unique(np.minimum(KS, n - 1))
    widths = np.array(WIDTHS)
    errors = np.zeros((len(ks), len(widths)))
    for start in range(0, min(n, CHOOSING_ROWS), BATCH):
        part = slice(start, start + BATCH)
        progress(part.start / min(n, CHOOSING_ROWS))
        closeness = sample.closeness(np.arange(n)[part], weights)
        near = np.argpartition(-closeness, ks[-1] - 1, axis=1)[:, : ks[-1]]
        closeness = np.take_along_axis(closeness, near, 1)
        order = np.argsort(-closeness)
        near, closeness = np.take_along_axis(near, order, 1), np.take_along_axis(closeness, order, 1)
        votes = np.exp(closeness[:, None] / (2 * widths[:, None] ** 2))  # (queries, widths, neighbors)
        for index, k in enumerate(ks):
            fit = votes[..., :k] @ sample.targets[near[:, :k]] / votes[..., :k].sum(2, keepdims=True)
            errors[index] += ((fit - sample.targets[part, None]) ** 2).sum((0, 2))
    best = np.unravel_index(errors.argmin(), errors.shape)
    return int(ks[best[0]]), float(widths[best[1]])
