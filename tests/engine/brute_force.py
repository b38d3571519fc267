"""docs/methods.md in plain loops, sharing no logic with the engine. Rows are lists; None is missing."""

import math
import statistics
from dataclasses import replace

import numpy as np

MEASURES = ("numeric", "date", "duration", "ordinal")
FLAGS = ("binary", "asymmetric")


def equal(a, b):
    return math.isclose(a, b, rel_tol=1e-9)


def levenshtein(a, b):
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        line = [i]
        for j, y in enumerate(b, 1):
            line.append(min(above[j] + 1, line[-1] + 1, above[j - 1] + (x != y)))
        above = line
    return above[-1]


def logarithm(value, edge):
    if value < 0:
        return 2 * logarithm(0, edge) - logarithm(-value, edge)
    return math.log10(value) if value >= edge else math.log10(edge) + (value / edge - 1) / math.log(10)


def antilogarithm(coordinate, edge):
    if coordinate < logarithm(0, edge):
        return -antilogarithm(2 * logarithm(0, edge) - coordinate, edge)
    below = math.log10(edge) - coordinate
    return 10**coordinate if below <= 0 else edge * (1 - below * math.log(10))


def rows_of(data):
    def cell(column, value):
        if math.isnan(value):
            return None
        if column.kind in ("nominal", "text"):
            return column.levels[int(value)]
        return value / (len(column.levels) - 1) if column.kind == "ordinal" else value

    return [
        [cell(column, float(column.values[row])) for column in data.attributes] for row in range(len(data))
    ]


class BruteForce:
    def __init__(self, data, settings):
        self.data, self.settings, self.narrower = data, settings, {}
        self.kinds = [column.kind for column in data.attributes]
        self.states = [len(column.levels or ()) for column in data.attributes]
        weights = settings.weights or {}
        is_named = isinstance(weights, dict)
        self.weights = [weights.get(c.name, 1) for c in data.attributes] if is_named else list(weights)
        target = data.target_column
        targets = [text or None for text in target.texts()] if target.levels else target.values.tolist()
        self.labeled = {
            number: (row, target)
            for number, (row, target) in enumerate(zip(rows_of(data), targets, strict=True))
            if target is not None and target == target
        }
        self.rows = {number: self.logged(row) for number, (row, _) in self.labeled.items()}
        self.means, self.factors = {}, {}
        for a, kind in enumerate(self.kinds):
            if kind in MEASURES + FLAGS:
                known = [row[a] for row in self.rows.values() if row[a] is not None]
                mean = statistics.mean(known) if known else 0
                self.means[a] = next((value for value in known if abs(value - mean) < 1e-13), mean)
                self.factors[a] = self.factor(known, kind) if known else 0

    def logged(self, row):
        if self.settings.metric == "jaccard":
            return row
        return [
            logarithm(value, column.log.linear_within) if column.log and value is not None else value
            for value, column in zip(row, self.data.attributes, strict=True)
        ]

    def factor(self, known, kind):
        fixed = {"gower": "range", "mahalanobis": "zscore", "hamming": "none"}
        scaling = fixed.get(self.settings.metric, self.settings.scaling)
        if kind in FLAGS or scaling == "none":
            return 1
        if max(known) == min(known):
            return 0
        mean = statistics.mean(known)
        mad = statistics.mean(abs(value - mean) for value in known)
        return 1 / {"zscore": statistics.pstdev(known), "mad": mad, "range": max(known) - min(known)}[scaling]

    def filled(self, row):
        return [self.means.get(a) if value is None else value for a, value in enumerate(row)]

    def delta(self, a, x, y):
        if x is None or y is None:
            return 1
        if self.kinds[a] == "text":
            return levenshtein(x, y) / max(len(x), len(y))
        return float(x != y) if self.kinds[a] == "nominal" else abs(x - y) * self.factors[a]

    def distance(self, x, y):
        metric, x, y = self.settings.metric, self.logged(x), self.logged(y)
        if metric in ("gower", "matching", "jaccard"):
            return self.averaged(x, y)
        x, y = self.filled(x), self.filled(y)
        if metric == "cosine":
            return self.cosine(x, y)
        parts, differing = [], 0
        for a, w in enumerate(self.weights):
            copies = 2 if self.kinds[a] == "nominal" and self.settings.one_hot else 1
            differing += copies * w * (x[a] is None or x[a] != y[a])
            if not (metric == "mahalanobis" and self.kinds[a] in MEASURES):
                parts += [(w, self.delta(a, x[a], y[a]))] * copies
        if metric == "hamming":
            return differing
        if metric == "chebyshev":
            return max(w * delta for w, delta in parts)
        if metric == "mahalanobis":
            return math.sqrt(sum(w * delta**2 for w, delta in parts) + self.whitened_square(x, y))
        p = {"euclidean": 2, "manhattan": 1}.get(metric, self.settings.p)
        return sum(w * delta**p for w, delta in parts) ** (1 / p)

    def whitened_square(self, x, y):
        used = [a for a, kind in enumerate(self.kinds) if kind in MEASURES and self.weights[a]]
        if not used:
            return 0
        if not hasattr(self, "precision"):
            table = [[self.filled(row)[a] * self.factors[a] for a in used] for row in self.rows.values()]
            covariance = np.atleast_2d(np.cov(table, rowvar=False))
            varied, rows = np.count_nonzero(covariance.diagonal() > 1e-12), len(table)
            center = [self.means[a] * self.factors[a] for a in used]
            distinct = len({tuple(row) for row in table if row != center})
            if rows <= 2 * varied and np.linalg.matrix_rank(covariance, rtol=1e-10) >= distinct - 1:
                covariance *= np.where(np.eye(len(used)), 1, (rows / (rows + varied)) ** 2)
            self.precision = np.linalg.pinv(covariance, 1e-10)
        gap = np.array([(x[a] - y[a]) * self.factors[a] for a in used])
        return max(gap @ self.precision @ gap, 0)

    def cosine(self, x, y):
        dot = xx = yy = 0
        for a, w in enumerate(self.weights):
            if self.kinds[a] == "nominal":
                dot, xx, yy = dot + w * (x[a] is not None and x[a] == y[a]), xx + w, yy + w
            elif self.kinds[a] != "text":
                w *= self.factors[a] ** 2
                dot, xx, yy = dot + w * x[a] * y[a], xx + w * x[a] ** 2, yy + w * y[a] ** 2
        if not xx or not yy:
            return 2
        distance = 1 - dot / math.sqrt(xx * yy)
        return distance if distance >= 1e-12 else 0

    def averaged(self, x, y):
        metric = self.settings.metric
        presence = {"gower": ["asymmetric"], "matching": [], "jaccard": ["numeric", *FLAGS]}[metric]
        total = weight = 0
        all_absent = True
        for a, w in enumerate(self.weights):
            absent = self.kinds[a] in presence and x[a] == 0 and y[a] == 0
            all_absent &= absent or not w
            if absent or x[a] is None or y[a] is None:
                continue
            if self.kinds[a] in presence:
                delta = (x[a] != 0) != (y[a] != 0)
            else:
                delta = self.delta(a, x[a], y[a]) if metric == "gower" else x[a] != y[a]
            if self.kinds[a] == "nominal" and self.settings.one_hot:
                total += 2 * w * delta
                weight += w * (1 + delta if metric == "jaccard" else self.states[a])
            else:
                total, weight = total + w * delta, weight + w
        return total / weight if weight else float(not all_absent)

    def given(self, query):
        """The model of only the attributes that the query has."""
        weights = tuple(0 if value is None else w for value, w in zip(query, self.weights, strict=True))
        if weights not in self.narrower:
            self.narrower[weights] = BruteForce(self.data, replace(self.settings, weights=weights))
        return self.narrower[weights]

    def knows(self, row):
        return any(w and value is not None for value, w in zip(row, self.weights, strict=True))

    def voters(self, query, without=None):
        """(row, distance, share, vote) of each, in the table's order."""
        model = self.given(query)
        rows = {n: row for n, (row, _) in self.labeled.items() if n != without and model.knows(row)}
        found = {n: model.distance(query, row) for n, row in rows.items()}
        if not found:
            return []
        k = min(self.settings.k or len(found), len(found))
        kth = sorted(found.values())[k - 1]
        tied = [n for n, d in found.items() if equal(d, kth)]
        nearer = [n for n, d in found.items() if d < kth and n not in tied]
        shares = dict.fromkeys(nearer, 1) | dict.fromkeys(tied, (k - len(nearer)) / len(tied))
        nearest = min(found.values())
        return [(n, found[n], shares[n], shares[n] * self.weight(found[n], nearest)) for n in sorted(shares)]

    def weight(self, d, nearest):
        weighting, width = self.settings.weighting, self.settings.width
        if weighting == "gaussian":
            return math.exp((nearest**2 - d**2) / (2 * width**2))
        if weighting == "exponential":
            return math.exp((nearest - d) / width)
        power = {"uniform": 0, "inverse": 1, "inverse_square": 2}[weighting]
        return float(d == 0) if nearest == 0 and power else d**-power

    def classify(self, query, without=None):
        """The class, and the probability of each class that has a voter."""
        totals, nearest = {}, {}
        for n, distance, _, vote in self.voters(query, without):
            label = self.labeled[n][1]
            size = sum(other == label for _, other in self.labeled.values()) if self.settings.balance else 1
            totals[label] = totals.get(label, 0) + vote / size
            nearest[label] = min(nearest.get(label, math.inf), distance)
        chances = {label: total / sum(totals.values()) for label, total in totals.items()}
        if (threshold := self.settings.threshold) is not None:
            chance = chances.get(self.settings.positive, 0)
            if chance > threshold or equal(chance, threshold):
                return self.settings.positive, chances
            totals.pop(self.settings.positive, None)
        leading = [label for label in totals if equal(totals[label], max(totals.values()))]
        winner = min(label for label in leading if equal(nearest[label], min(map(nearest.get, leading))))
        return winner, chances

    def mean(self, query, without=None):
        voters = self.voters(query, without)
        values, votes = [self.labeled[n][1] for n, *_ in voters], [vote for *_, vote in voters]
        if log := self.data.target_column.log:
            logs = [logarithm(value, log.linear_within) for value in values]
            return antilogarithm(statistics.fmean(logs, votes), log.linear_within)
        return statistics.fmean(values, votes)
