"""Scores in plain loops: balanced accuracy, and leave-one-out with copies held out together."""

import copy
import math
import statistics

from tests.engine.brute_force import BruteForce, rows_of


def accuracy(truth, answers):
    return sum(actual == answer for actual, answer in zip(truth, answers, strict=True)) / len(truth)


def balanced_accuracy(truth, answers):
    pairs = list(zip(truth, answers, strict=True))
    return statistics.mean(
        pairs.count((label, label)) / sum(actual == label for actual, _ in pairs) for label in set(truth)
    )


def rmse(truth, answers):
    return math.sqrt(statistics.mean((a - b) ** 2 for a, b in zip(truth, answers, strict=True)))


def equal_rows(data):
    """For each row, the rows that equal it in every attribute, whatever their targets."""
    rows = rows_of(data)
    return [{number for number, other in enumerate(rows) if other == row} for row in rows]


def left_out(data, settings, copies=None):
    """The targets, and each row's answer without its `copies`. Scales and class sizes stay as they are."""
    whole, truth, answers = BruteForce(data, settings), [], []
    for number, (row, target) in whole.labeled.items():
        rest = copy.copy(whole)
        rest.labeled = {n: each for n, each in whole.labeled.items() if not copies or n not in copies[number]}
        # `classify` counts the classes' sizes in `labeled`, so only the search may miss the copies.
        asked = copy.copy(whole)
        asked.voters = rest.voters
        truth.append(target)
        answers.append(asked.classify(row, number)[0] if data.has_classes else asked.mean(row, number))
    return truth, answers


def score(data, settings, copies=None):
    measure = rmse if data.has_values else balanced_accuracy if settings.balance else accuracy
    return measure(*left_out(data, settings, copies))
